"""A small random system, and its scores worked out the slow way."""

import math
import random

from moses_ext.decoder.ini.ini import standard_ini
from support import write

SOURCE, TARGET = "abc", "wxyz"


class RandomModel:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.table = {}
        for _ in range(9):
            source = tuple(rng.choices(SOURCE, k=rng.choice([1, 1, 2])))
            target = tuple(rng.choices(TARGET, k=rng.randint(1, 3)))
            self.table[source, target] = [round(rng.uniform(0.05, 1), 3) for _ in range(10)]
        self.lm = {(w,): self._entry() for w in (*TARGET, "<s>", "</s>", "<unk>")}
        for order in (1, 2):
            for gram in [g for g in self.lm if len(g) == order and g[-1] not in ("</s>", "<unk>")]:
                for word in (*TARGET, "</s>"):
                    if (*gram[1:], word) in self.lm and rng.random() < 0.6:
                        self.lm[(*gram, word)] = self._entry()

    def _entry(self):
        return round(self.rng.uniform(-2, -0.1), 3), round(self.rng.uniform(-1, -0.1), 3)

    def write(self, folder):
        for name, part in (("pt", slice(4)), ("rt", slice(4, 10))):
            rows = ((s, t, map(str, scores[part])) for (s, t), scores in self.table.items())
            write(folder / name, [" ||| ".join(map(" ".join, row)) for row in rows])
        orders = [[gram for gram in self.lm if len(gram) == n] for n in (1, 2, 3)]
        lines = ["\\data\\", *(f"ngram {n}={len(grams)}" for n, grams in enumerate(orders, 1))]
        for n, grams in enumerate(orders, 1):
            lines += ["", f"\\{n}-grams:"]
            for gram in grams:
                p, backoff = self.lm[gram]
                lines.append(f"{p}\t{' '.join(gram)}" + (f"\t{backoff}" if n < 3 else ""))
        write(folder / "lm", [*lines, "", "\\end\\"])
        ini = standard_ini(folder / "pt", [folder / "lm"], folder / "rt")
        layout = ini.layout.items()
        return ini.with_weights(
            {k: [self.rng.uniform(-0.5, 1) for _ in range(n)] for k, n in layout}
        )

    def log10(self, gram):
        if gram in self.lm:
            return self.lm[gram][0]
        return self.lm.get(gram[:-1], (0, 0))[1] + self.log10(gram[1:])

    def derivations(self, words, limit, done=frozenset(), last=0):
        if len(done) == len(words):
            yield []
            return
        gap = min(set(range(len(words))) - done)
        for begin in range(len(words)):
            for end in range(begin + 1, len(words) + 1):
                if done & set(range(begin, end)) or abs(begin - last) > limit:
                    continue
                if begin != gap and end - gap > limit:
                    continue
                options = [(t, s) for (f, t), s in self.table.items() if f == words[begin:end]]
                for option in options or [(words[begin:end], None)] * (end - begin == 1):
                    for rest in self.derivations(words, limit, done | set(range(begin, end)), end):
                        yield [(begin, end, *option), *rest]

    def score(self, derivation, weights):
        total, before, output = 0, (0, 0, (), None), ["<s>"]
        for step in derivation:
            begin, end, target, scores = step
            way = 0 if begin == before[1] else 1 if end == before[0] else 2
            total += weights["PhrasePenalty0"][0] - weights["WordPenalty0"][0] * len(target)
            total -= weights["Distortion0"][0] * abs(begin - before[1])
            if scores:
                logs = list(map(math.log, scores))
                total += sum(
                    w * s for w, s in zip(weights["TranslationModel0"], logs, strict=False)
                )
                total += weights["LexicalReordering0"][way] * logs[4 + way]
            else:
                total -= 100
            if before[3]:
                total += weights["LexicalReordering0"][3 + way] * math.log(before[3][7 + way])
            output += [word if word in TARGET else "<unk>" for word in target]
            before = step
        output.append("</s>")
        grams = (tuple(output[max(0, i - 2) : i + 1]) for i in range(1, len(output)))
        return total + weights["LM0"][0] * math.log(10) * sum(map(self.log10, grams))
