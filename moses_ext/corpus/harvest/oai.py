"""ListRecords of OAI-PMH 2.0, in unqualified Dublin Core, which every repository must offer."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from moses_base.errors import InputError, MosesExtError
from moses_base.progress import log
from moses_base.streams import TextFile
from moses_ext.corpus.formats.markup import Element, elements, local_name
from moses_ext.corpus.harvest.polite import PoliteClient
from moses_ext.text.normalise import normalise

_MAX_ANSWER_BYTES = 10**8
_RESTARTS = 2
# Section 3.6. Any other code is the server's fault or ours.
_REMEDIES = {
    "badArgument": "check --from, --until and --set",
    "noSetHierarchy": "it has no sets, so leave out --set",
    "badVerb": "check the address",
}


@dataclass(frozen=True)
class Record:
    """An item's header, and the values of each of its Dublin Core fields."""

    identifier: str
    datestamp: str
    deleted: bool
    fields: Mapping[str, list[str]]


@dataclass
class _Answer:
    records: list[Record]
    errors: dict[str, str]
    token: str = ""


def _record(element: Element) -> Record:
    fields: dict[str, list[str]] = {}
    for field in element.iterfind("{*}metadata/*/*"):
        if text := normalise(field.text or ""):
            fields.setdefault(local_name(field), []).append(text)
    return Record(
        normalise(element.findtext("{*}header/{*}identifier") or ""),
        normalise(element.findtext("{*}header/{*}datestamp") or ""),
        element.find("{*}header[@status='deleted']") is not None,
        fields,
    )


def _ask(client: PoliteClient, base_url: str, arguments: Mapping[str, str]) -> _Answer:
    query = urlencode({"verb": "ListRecords", **arguments})
    url = f"{base_url}{'&' if '?' in base_url else '?'}{query}"
    answer, is_list = _Answer([], {}), False
    with tempfile.NamedTemporaryFile(prefix="moses-ext-") as file:
        file.writelines(client.get(url, _MAX_ANSWER_BYTES))
        file.flush()
        names = "record", "error", "resumptionToken", "ListRecords"
        try:
            for element in elements(TextFile(file.name), *names):
                if (name := local_name(element)) == "record":
                    answer.records.append(_record(element))
                elif name == "error":
                    code = normalise(element.get("code", ""))
                    answer.errors[code] = normalise(element.text or "")
                elif name == "resumptionToken":
                    answer.token = (element.text or "").strip()
                else:
                    is_list = True
        except InputError as error:
            cause = error.message.rpartition(";")[0]
            raise MosesExtError(f"{url}: the answer {cause}; is this an OAI-PMH address?") from None
    if not is_list and not answer.errors:
        raise InputError("does not speak OAI-PMH; give the base URL, which often ends in /oai", url)
    return answer


def list_records(
    client: PoliteClient, base_url: str, selection: Mapping[str, str], token: str = ""
) -> Iterator[tuple[list[Record], str]]:
    """Each part of the list with the token for the next part, starting at `token` if given."""
    restarts, used = 0, {token}
    while True:
        # A token is an exclusive argument (section 3.5).
        arguments = (
            {"resumptionToken": token} if token else {"metadataPrefix": "oai_dc", **selection}
        )
        answer = _ask(client, base_url, arguments)
        if token and "badResumptionToken" in answer.errors and restarts < _RESTARTS:
            log.info("%s: the place in the list has expired; starting it again", base_url)
            restarts, token, used = restarts + 1, "", {""}
            continue
        for code, message in answer.errors.items():
            if code != "noRecordsMatch":
                said = f"{base_url} answers {code} ({message[:200]})"
                if code in _REMEDIES:
                    raise InputError(f"{said}; {_REMEDIES[code]}")
                raise MosesExtError(f"{said}; try again later")
        # Some servers keep one token and move on behind it, so the records count too.
        place = f"{answer.token} {answer.records[0].identifier if answer.records else ''}"
        if place in used:
            raise MosesExtError(f"{base_url}: its list goes round in a circle; try --from or --set")
        used.add(place)
        token = answer.token
        yield answer.records, token
        if not token:
            return
