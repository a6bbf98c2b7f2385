import hashlib
import json
import time
from email.utils import formatdate
from types import SimpleNamespace
from xml.sax.saxutils import escape

import pytest

from moses_ext.corpus import web
from moses_ext.corpus.harvest import polite
from support import read

PDF = b"%PDF-1.4 a document"
TOKEN = "a b&c=/+%"


def record(name, *links, date="2024-01-01", language="deu"):
    header = f"<identifier>{name}</identifier><datestamp>{date}</datestamp></header>"
    if not links:
        return f'<record><header status="deleted">{header}</record>'
    fields = "".join(f"<dc:identifier>{escape(link)}</dc:identifier>" for link in links)
    return (
        f'<record><header>{header}<metadata><dc xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"{fields}<dc:language>{language}</dc:language><dc:rights>CC BY 4.0</dc:rights>"
        "</dc></metadata></record>"
    )


def answer(*records, token="", error=None):
    body = f"<ListRecords>{''.join(records)}<resumptionToken>{escape(token)}</resumptionToken>"
    body = f'<error code="{error}">said so</error>' if error else f"{body}</ListRecords>"
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{body}</OAI-PMH>'.encode()


@pytest.fixture
def waits(monkeypatch):
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept))
    monkeypatch.setattr(web, "time", clock)
    monkeypatch.setattr(polite, "time", clock)
    return slept


@pytest.fixture
def harvest(cli, site, tmp_path, waits):
    def run(*options):
        site.requests.clear()
        folder = tmp_path / "papers"
        done = cli("corpus", "harvest", f"{site.url}/oai", "-o", folder, "--delay", 0, *options)
        entries = map(json.loads, read(folder / "manifest.jsonl"))
        return SimpleNamespace(
            **done._asdict(),
            entries={entry["identifier"]: entry for entry in entries},
            files=sorted(path.name for path in folder.glob("*.pdf")),
        )

    return run


@pytest.fixture
def two_parts(site):
    site.routes |= {"/a.pdf": PDF, "/b.pdf": PDF + b"!"}
    parts = {
        None: answer(record("a", f"{site.url}/a.pdf"), token=TOKEN),
        TOKEN: answer(record("b", f"{site.url}/b.pdf")),
    }
    site.routes["/oai"] = lambda query: parts[query.get("resumptionToken")]
    return parts


def test_a_list_in_parts_with_its_manifest(harvest, site, two_parts, tmp_path):
    done = harvest("--set", "ddc:004", "--from", "2020-01-01")
    assert [query for path, query in site.requests if path == "/oai"] == [
        {"verb": "ListRecords", "metadataPrefix": "oai_dc", "set": "ddc:004", "from": "2020-01-01"},
        {"verb": "ListRecords", "resumptionToken": TOKEN},
    ]
    entry = done.entries["a"]
    (document,) = entry["documents"]
    assert (entry["version"], entry["rights"]) == (1, ["CC BY 4.0"])
    assert document["url"] == f"{site.url}/a.pdf"
    assert document["sha256"] == hashlib.sha256(PDF).hexdigest()
    assert (tmp_path / "papers" / document["file"]).read_bytes() == PDF


def test_it_resumes_and_fetches_nothing_twice(harvest, site, two_parts, tmp_path):
    assert list(harvest("--limit", 1).entries) == ["a"]
    with (tmp_path / "papers/manifest.jsonl").open("a") as manifest:
        manifest.write('{"version": 1, "repos')
    assert list(harvest().entries) == ["a", "b"]
    assert site.paths() == ["/robots.txt", "/oai", "/b.pdf"]
    assert "2 unchanged" in harvest().out
    assert site.paths() == ["/robots.txt", "/oai", "/oai"]


def test_an_expired_token_starts_the_list_again(harvest, site, two_parts):
    harvest("--limit", 1)
    two_parts[TOKEN] = answer(error="badResumptionToken")
    two_parts[None] = answer(record("b", f"{site.url}/b.pdf"))
    assert len(harvest().files) == 2


def test_deleted_and_changed_records(harvest, site, two_parts):
    harvest()
    two_parts[None] = answer(record("a"), record("b", f"{site.url}/a.pdf", date="2025-01-01"))
    done = harvest()
    assert done.entries["a"]["status"] == "deleted"
    assert done.files == [done.entries["b"]["documents"][0]["file"]]
    assert done.entries["b"]["documents"][0]["url"].endswith("/a.pdf")


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        (answer(error="noRecordsMatch"), 0, ""),
        (answer(error="badArgument"), 2, "badArgument (said so); check --from"),
        (answer(error="noSetHierarchy"), 2, "leave out --set"),
        (answer(error="cannotDisseminateFormat"), 1, "cannotDisseminateFormat"),
        (answer(token="always"), 1, "goes round in a circle"),
        (b"<html><body>Welcome</body></html>", 2, "does not speak OAI-PMH"),
        (answer()[:-20], 1, "not well-formed"),
        ((500, {}, b""), 1, "HTTP 500"),
        ((503, {"Retry-After": 10**6}, b""), 1, "busy for 1,000,000 s"),
    ],
    ids=range(9),
)
def test_errors(harvest, site, body, code, message):
    site.routes["/oai"] = body
    done = harvest()
    assert done.code == code and message in done.err


def test_a_busy_server_is_given_its_time(harvest, site, waits):
    later = formatdate(time.time() + 600, usegmt=True)
    answers = [(503, {"Retry-After": 7}, b""), (503, {"Retry-After": later}, b""), answer()]
    site.routes["/oai"] = lambda _: answers.pop(0)
    assert harvest().code == 0
    assert [wait for wait in waits if wait] == [7, pytest.approx(600, abs=100)]


def test_robots_txt_rules_and_delay(harvest, site, two_parts, waits):
    site.routes["/robots.txt"] = b"User-agent: *\nDisallow: /*.pdf$\nAllow: /b.pdf$\nCrawl-delay: 5"
    done = harvest("--delay", 2)
    assert "robots.txt forbids" in done.entries["a"]["reasons"][0]
    assert site.paths() == ["/robots.txt", "/oai", "/oai", "/b.pdf"]
    assert waits == [5, 5, 5]


def test_a_failing_robots_txt_allows_nothing(harvest, site, two_parts):
    site.routes["/robots.txt"] = (500, {}, b"")
    assert harvest().code == 1
    assert site.paths() == ["/robots.txt"]


def test_only_named_hosts_are_asked(harvest, site, start_site):
    other = start_site()
    other.routes["/a.pdf"] = PDF
    site.routes["/away.pdf"] = (302, {"Location": f"{other.url}/a.pdf"}, b"")
    site.routes["/oai"] = answer(
        record("a", f"{other.url}/a.pdf"), record("b", f"{site.url}/away.pdf")
    )
    done = harvest()
    assert (done.files, other.requests) == ([], [])
    assert "--allow-host" in done.err
    assert len(harvest("--allow-host", other.url.removeprefix("http://")).files) == 2


def test_each_record_stands_alone(harvest, site, tmp_path):
    site.routes |= {
        "/large.pdf": (200, {"Content-Length": None}, PDF * 1000),
        "/cut.pdf": (200, {"Content-Length": 999}, PDF),
        "/login.pdf": b"<html>Log in</html>",
        "/page": b'<meta name="citation_pdf_url" content="/get?id=1&amp;n=../../x">',
        "/get": (200, {"Content-Disposition": 'attachment; filename="../x.pdf"'}, PDF),
    }
    names = ["large", "cut", "login", "missing"]
    site.routes["/oai"] = answer(
        *(record(name, f"{site.url}/{name}.pdf") for name in names),
        record("english", f"{site.url}/get", language="eng"),
        record("../../x", "urn:nbn:1", f"{site.url}/page"),
    )
    done = harvest("--max-size", "1K", "--lang", "de")
    statuses = [entry["status"] for entry in done.entries.values()]
    assert statuses == ["skipped", "failed", "skipped", "failed", "skipped", "downloaded"]
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"manifest.jsonl", *done.files} and len(done.files) == 1


def test_the_listing_alone_may_pass_robots_txt(harvest, site, two_parts):
    site.routes["/robots.txt"] = b"User-agent: *\nDisallow: /oai\nDisallow: /a.pdf"
    assert "--ignore-robots-for-oai" in harvest().err
    assert site.paths() == ["/robots.txt"]
    assert len(harvest("--ignore-robots-for-oai").files) == 1
    assert "/a.pdf" not in site.paths()


@pytest.mark.parametrize(
    "robots",
    [(204, {}, b""), (403, {}, b"no"), (302, {"Location": "/robots.txt"}, b""), b"#\n" * 600_000],
    ids=["empty", "forbidden", "endless", "huge"],
)
def test_a_robots_txt_that_says_nothing_allows_all(harvest, site, two_parts, robots):
    site.routes["/robots.txt"] = robots
    assert len(harvest().files) == 2


def test_errors_of_the_protocol_count_under_any_status(harvest, site):
    site.routes["/oai"] = 422, {}, answer(error="noRecordsMatch")
    assert harvest().code == 0
    site.routes["/oai"] = 400, {}, answer(error="badArgument")
    assert "check --from" in harvest().err


def test_tokens_that_expire_during_the_downloads(harvest, site):
    names = "abcde"

    def listing(query):
        at = int(query.get("resumptionToken", 0))
        if at and site.paths()[-2] != "/oai":
            return 422, {}, answer(error="badResumptionToken")
        token = str(at + 1) if names[at + 1 :] else ""
        return answer(record(names[at], f"{site.url}/a.pdf"), token=token)

    site.routes |= {"/oai": listing, "/a.pdf": PDF}
    done = harvest()
    assert (done.code, len(done.files)) == (0, len(names))


def test_a_damaged_download_is_fetched_again(harvest, two_parts, tmp_path):
    file = tmp_path / "papers" / harvest().entries["a"]["documents"][0]["file"]
    file.write_bytes(b"")
    assert "1 downloaded, 1 unchanged" in harvest().out
    assert file.read_bytes() == PDF


@pytest.mark.parametrize(
    ("stated", "files"),
    [
        ("ger; eng", 1),
        ("Deutsch", 1),
        ("und", 1),
        ("http://example.org/iso639-2/ger", 1),
        ("en", 0),
    ],
)
def test_languages_as_records_state_them(harvest, site, stated, files):
    site.routes["/a.pdf"] = PDF
    site.routes["/oai"] = answer(record("a", f"{site.url}/a.pdf", language=stated))
    assert len(harvest("--lang", "de").files) == files
