"""A made-up language pair, and files in the decoders' formats, for tests that need no corpus."""

import random

from support import read, write

_SYLLABLES = {"en": "ba ko mi su te ra lo ni", "de": "dü fa go hi ju pe wä zo"}


def _words(lang, count, seed):
    rng = random.Random(seed)
    found = {}
    while len(found) < count:
        found["".join(rng.choices(_SYLLABLES[lang].split(), k=rng.randint(2, 4)))] = None
    return list(found)


_EN, _DE = _words("en", 90, 1), _words("de", 180, 2)


def pairs(count, domain, seed):
    """Raw pairs. Each noun has two translations; domain 1 prefers the second, and other nouns."""
    rng = random.Random(seed)
    nouns = range(20, 65) if domain == 0 else range(45, 90)
    made = []
    for _ in range(count):
        source, target = [], []
        for clause in range(rng.randint(2, 3)):
            if clause:
                source.append(_EN[verb := rng.randrange(10)])
                target.append(_DE[verb])
            adjective, noun = rng.randrange(10, 20), rng.choice(nouns)
            second = rng.random() < (0.85 if domain else 0.3)
            source += [_EN[adjective], _EN[noun]]
            target += [_DE[noun + 90 * second], _DE[adjective]]
        made.append(tuple(" ".join(side).capitalize() + "." for side in (source, target)))
    return made


def write_pairs(prefix, made):
    """Write PREFIX.en and PREFIX.de."""
    for side, lang in enumerate(("en", "de")):
        write(f"{prefix}.{lang}", [pair[side] for pair in made])


def tokenised(made):
    """The pairs as `prepare --lowercase` would give them."""
    return [tuple(side.lower().replace(".", " .") for side in pair) for pair in made]


def write_corpora(folder, tokens=False):
    """Every corpus of an experiment, in both languages."""
    pool = pairs(900, 0, 5) + pairs(150, 1, 6)
    random.Random(7).shuffle(pool)
    corpora = {"train": pairs(500, 0, 1) + pairs(60, 1, 2), "pool": pool}
    for seed, name in enumerate(("in-domain", "dev", "tune", "test"), 10):
        corpora[name] = pairs(80 if name == "in-domain" else 40, 1, seed)
    for name, made in corpora.items():
        write_pairs(folder / name, tokenised(made) if tokens else made)


def n_best(path):
    """Each sentence's entries as (text, features by name, score, further fields)."""
    lists = {}
    for line in read(path):
        number, text, field, score, *more = (part.strip() for part in line.split("|||"))
        features = {}
        for word in field.split():
            if word.endswith("="):
                values = features[word[:-1]] = []
            else:
                values.append(float(word))
        lists.setdefault(int(number), []).append((text, features, float(score), more))
    return lists
