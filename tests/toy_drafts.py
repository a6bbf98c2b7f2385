"""A draft engine for the toy languages. It knows the domain's word order, but few of its nouns.

The domain says its sentences backwards, which a phrase-based system cannot learn.
"""

from pathlib import Path

import toy
from moses_ext.plugin import Draft, DraftEngine, Drafter, InputError

GENERAL = dict(zip(toy._EN, toy._DE, strict=False))
# The editor takes short words for function words, and -e for an ending. The engine knows those.
KNOWN = {
    general: own
    for general, own in zip(toy._DE[20:90], toy._DE[110:], strict=True)
    if any(len(word) <= 4 or word.endswith("e") for word in (general, own))
}


def backwards(sentence):
    words = sentence.removesuffix(".").split()
    words[0] = words[0][0].lower() + words[0][1:]
    text = " ".join(reversed(words))
    return f"{text[0].upper()}{text[1:]}."


def domain_pairs(count, seed):
    return [(source, backwards(target)) for source, target in toy.pairs(count, 1, seed)]


def draft_of(sentence):
    words = [GENERAL.get(word.lower(), word) for word in sentence.removesuffix(".").split()]
    for place in range(len(words) - 1):
        if words[place] in toy._DE[10:20] and words[place + 1] in toy._DE[20:]:
            words[place : place + 2] = words[place + 1], words[place]
    return backwards(" ".join(map(KNOWN.get, words, words)))


class ToyDrafter(Drafter):
    def drafts(self, sentences):
        return [[Draft(draft_of(each), -0.1 * (len(each.split()) + 1))] for each in sentences]

    def word_scores(self, pairs):
        return [[-0.1] * (len(text.split()) + 1) for _, text in pairs]


def _find(name, languages):
    if name != "toy-model":
        raise InputError(f"there is no model '{name}'")
    return name


ENGINE = DraftEngine(
    find=_find,
    store=lambda name, languages, folder: Path(folder, "name").write_text(name),
    open=lambda folder, threads: ToyDrafter(),
)
