"""These functions answer the JSON API. Its text is always raw, and comes back finished."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from moses_base.errors import InputError, suggest
from moses_ext.serving.service import Service, checked_n_best
from moses_ext.text.differences import new_pieces

_PARAPHRASES = 5
_MOST_PARAPHRASES = 50


def _request(body: bytes, keys: Collection[str]) -> Mapping[str, Any]:
    try:
        request = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError('the request is not JSON; send {"text": "..."}') from None
    if not isinstance(request, dict) or not isinstance(request.get("text"), str):
        raise InputError('the request needs a text; send {"text": "..."}')
    if unknown := request.keys() - {"text", *keys}:
        key = min(unknown)[:60]
        raise InputError(f"unknown key '{key}'; {suggest(key, keys)}")
    return request


def describe(service: Service) -> dict[str, Any]:
    """Return what the server offers, and its limits."""
    sides = {name: system.pipeline.preparation for name, system in service.systems.items()}
    return {
        "systems": [
            {"name": name, "source": each.source.language, "target": each.target.language}
            for name, each in sides.items()
        ],
        "paraphrases": service.paraphrases is not None,
        "paraphrases_loaded": bool(service.paraphrases and service.paraphrases.is_loaded_at_start),
        "max_request": service.settings.max_request,
        "queue": service.settings.queue,
    }


def translate(service: Service, body: bytes) -> dict[str, Any]:
    """Return the translation of `text` by `system`, with its phrases and an `n_best` list."""
    request = _request(body, ("system", "n_best"))
    name, system = service.system(request.get("system"))
    size = checked_n_best(request.get("n_best", 0), request["text"], "n_best")
    (translations,) = system.translate([[request["text"]]], size)
    best = translations[0]
    result: dict[str, Any] = {
        "system": name,
        "text": best.text,
        "source": best.source,
        "phrases": [link._asdict() for link in best.phrases],
    }
    if best.draft is not None:
        result["draft"] = best.draft
        result["edits"] = {
            "draft": new_pieces(best.text, best.draft),
            "text": new_pieces(best.draft, best.text),
        }
    listed = [{"text": each.text, "score": each.score} for each in translations]
    return result | {"n_best": listed} if size else result


def paraphrase(service: Service, body: bytes) -> dict[str, Any]:
    """Return up to `count` paraphrases of `text`, which is one German sentence."""
    request = _request(body, ("count",))
    count = request.get("count", _PARAPHRASES)
    if type(count) is not int or not 1 <= count <= _MOST_PARAPHRASES:
        raise InputError(f"`count` must be a whole number from 1 to {_MOST_PARAPHRASES}")
    if service.paraphrases is None:
        raise InputError("paraphrases need a system into German that has a KenLM model")
    found = service.paraphrases.paraphraser().paraphrase(request["text"], count)
    return {"paraphrases": [each.text for each in found]}
