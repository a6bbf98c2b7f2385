"""What the tests of language models and of selection share."""

import random

from support import read


def zipf_lines(count, *, seed=1, prefix="w", words=600):
    """Lines with the skewed word frequencies and repeated pairs of real text."""
    chance = random.Random(seed)
    lines = []
    for _ in range(count):
        line, word = [], 0
        for _ in range(chance.randint(2, 14)):
            follows = chance.random() < 0.4
            word = (word * 7 + 1) % words if follows else int(words ** chance.random()) - 1
            line.append(f"{prefix}{word}")
        lines.append(" ".join(line))
    return lines


# Texts that reach the corners of estimation.
TEXTS = {
    "plain": zipf_lines(400),
    "tiny": ["a b", "", "b a a", "c"],
    "duplicated": zipf_lines(30) * 5,
    "ends in a repeated new word": [*zipf_lines(150), *["w1 w2 last"] * 3, "w3 last"],
}


def entries(path):
    """An ARPA file as {words: [log probability, log backoff if it has one]}."""
    rows = (line.split("\t") for line in read(path) if "\t" in line)
    return {tuple(row[1].split(" ")): [float(row[0]), *map(float, row[2:])] for row in rows}


def backed_off(model, ngram):
    """The probability of the last word, by the rules of the ARPA format."""
    if ngram in model:
        return 10 ** model[ngram][0]
    if len(ngram) == 1:
        return 10 ** model["<unk>",][0]
    backoff = [*model.get(ngram[:-1], [0]), 0][1]
    return 10**backoff * backed_off(model, ngram[1:])
