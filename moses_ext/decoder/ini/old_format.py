"""This module turns the sections of a moses.ini from before Moses 2.0 into today's.

The features get the names and the order that Moses gives them when it reads such a file.
"""

import math
from collections import Counter

from moses_base.errors import InputError, blame
from moses_ext.decoder.ini.parameters import OLD_FORMAT
from moses_ext.decoder.ini.sections import Line, Sections
from moses_ext.decoder.ini.weights import parse_weights, weight_line

_TABLE_KINDS = {
    "0": "PhraseDictionaryMemory",
    "1": "PhraseDictionaryBinary",
    "2": "PhraseDictionaryOnDisk",
    "6": "PhraseDictionaryMemory",
    "12": "PhraseDictionaryCompact",
}
_LM_KINDS = {"0": "SRILM", "1": "IRSTLM", "8": "KENLM", "9": "KENLM"}
_LAZY_KENLM = "9"
_DEFAULT_TABLE_LIMIT = "20"
_MOST_SCORES = 1000


class _Converter:
    """Each method takes some old sections, and adds their features and weights."""

    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.features: list[Line] = []
        self.weights: list[Line] = []
        self._counts: Counter[str] = Counter()
        self._unused = {
            name: self._numbers(name)
            for name in OLD_FORMAT.intersection(sections.bodies)
            if name.startswith("weight-")
        }
        algorithm = [line.text for line in sections.bodies.get("search-algorithm", [])]
        self._is_chart = algorithm not in ([], ["0"], ["1"])
        # The chart decoder's weights of words and language models were for logs to base 10.
        self._log_scale = 1 / math.log(10) if self._is_chart else 1.0

    def _numbers(self, section: str) -> list[float]:
        numbers: list[float] = []
        for line in self.sections.take(section):
            with blame(self.sections.path, line.number):
                numbers += parse_weights(f"[{section}]", line.text.split(" "))
        return numbers

    def _words(self, section: str) -> list[str]:
        return [word for line in self.sections.take(section) for word in line.text.split(" ")]

    def _fail(self, message: str, line: int | None) -> InputError:
        return InputError(message, self.sections.path, line)

    def _fields(self, line: Line, form: str) -> list[str]:
        fields = line.text.split(" ")
        if len(fields) < len(form.split()):
            raise self._fail(f"expected '{form}'", line.number)
        return fields[: len(form.split())]

    def _kind(self, code: str, kinds: dict[str, str], line: Line) -> str:
        if code not in kinds:
            message = f"the model type {code} is not one of {', '.join(kinds)}"
            raise self._fail(f"{message}; write the file in today's format", line.number)
        return kinds[code]

    def _take_weights(self, section: str, count: str, line: int) -> list[float]:
        if not (count.isascii() and count.isdecimal() and len(count) <= len(str(_MOST_SCORES))):
            raise self._fail(f"'{count}' is not a number of scores", line)
        unused = self._unused.get(section, [])
        if len(unused) < int(count):
            raise self._fail(f"[{section}] has too few weights for this model", line)
        self._unused[section] = unused[int(count) :]
        return unused[: int(count)]

    def _add(self, kind: str, arguments: str, weights: list[float], line: int) -> None:
        name = f"{kind}{self._counts[kind]}"
        self._counts[kind] += 1
        self.features.append(Line(line, f"{kind} name={name} {arguments}".strip()))
        self.weights.append(Line(line, weight_line(name, weights)))

    def _add_single(self, kind: str, section: str, scale: float = 1.0) -> None:
        if self._unused.get(section):
            line = self.sections.starts[section]
            self._add(kind, "", [scale * self._take_weights(section, "1", line)[0]], line)

    def language_models(self) -> None:
        counts_unknown = iter(self._words("lmodel-oov-feature"))
        bounds = iter(self._words("lmodel-dub"))
        for line in self.sections.take("lmodel-file"):
            code, factor, order, path = self._fields(line, "TYPE FACTOR ORDER PATH")
            kind, bound = self._kind(code, _LM_KINDS, line), next(bounds, None)
            scores = "2" if next(counts_unknown, "0") != "0" else "1"
            arguments = f"factor={factor} order={order} num-features={scores} path={path}"
            arguments += " oov-feature=1" if scores == "2" else ""
            arguments += " load=lazy" if code == _LAZY_KENLM else ""
            arguments += f" dub={bound}" if bound and kind == "IRSTLM" else ""
            weights = self._take_weights("weight-l", scores, line.number)
            self._add(kind, arguments, [w * self._log_scale for w in weights], line.number)

    def generation(self) -> None:
        for line in self.sections.take("generation-file"):
            given, made, scores, path = self._fields(line, "FACTORS FACTORS SCORES PATH")
            arguments = f"input-factor={given} output-factor={made} num-features={scores}"
            weights = self._take_weights("weight-generation", scores, line.number)
            self._add("Generation", f"{arguments} path={path}", weights, line.number)

    def reordering(self) -> None:
        if self._is_chart:
            self._unused.pop("weight-d", None)
        self._add_single("Distortion", "weight-d")
        section = "weight-lr" if self._unused.get("weight-lr") else "weight-d"
        for line in self.sections.take("distortion-file"):
            factors, model, scores, path = self._fields(line, "FACTORS TYPE SCORES PATH")
            source, _, target = factors.partition("-")
            arguments = f"type={model} input-factor={source} num-features={scores} path={path}"
            arguments += f" output-factor={target}" if target else ""
            weights = self._take_weights(section, scores, line.number)
            self._add("LexicalReordering", arguments, weights, line.number)

    def penalties(self) -> None:
        self._add_single("PhrasePenalty", "weight-p")
        self._add_single("WordPenalty", "weight-w", self._log_scale)
        self._add_single("UnknownWordPenalty", "weight-u")
        if not self._counts["UnknownWordPenalty"]:
            self._add("UnknownWordPenalty", "", [1], self.sections.starts["ttable-file"])

    def input_scores(self) -> None:
        stated = self._words("input-scores") or self._words("link-param-count")
        if weights := self._unused.pop("weight-i", []):
            line, on_edges = self.sections.starts["weight-i"], (stated or ["1"])[0]
            counts_words = 0 if on_edges == str(len(weights)) else 1
            arguments = f"num-features={len(weights)} num-input-features={on_edges}"
            self._add("InputFeature", f"{arguments} real-word-count={counts_words}", weights, line)

    def tables(self) -> None:
        lines = self.sections.take("ttable-file")
        limits = self._words("ttable-limit") or [_DEFAULT_TABLE_LIMIT]
        limits *= len(lines) if len(limits) == 1 else 1
        if len(limits) < len(lines):
            message = "[ttable-limit] needs one limit, or one for each table"
            raise self._fail(message, self.sections.starts["ttable-limit"])
        for line, limit in zip(lines, limits, strict=False):
            has_type = line.text.count(" ") != 3  # The oldest files name none, and mean text.
            typed = line if has_type else Line(line.number, f"0 {line.text}")
            form = "TYPE FACTORS FACTORS SCORES PATH"
            code, source, target, scores, path = self._fields(typed, form)
            arguments = f"input-factor={source} output-factor={target} path={path}"
            arguments += f" num-features={scores} table-limit={limit}"
            weights = self._take_weights("weight-t", scores, line.number)
            self._add(self._kind(code, _TABLE_KINDS, line), arguments, weights, line.number)

    def refuse_leftovers(self) -> None:
        for section, weights in sorted(self._unused.items()):
            if weights:
                message = f"[{section}] has {len(weights)} weights that belong to no model"
                raise self._fail(message, self.sections.starts[section])
        if left := OLD_FORMAT.intersection(self.sections.bodies):
            section = min(left)
            message = f"[{section}] cannot be converted; write the file in today's format"
            raise self._fail(message, self.sections.starts[section])


def convert_old_format(sections: Sections) -> None:
    """Replace the old sections, if there are any, by [feature] and [weight]."""
    if "feature" in sections.bodies or "ttable-file" not in sections.bodies:
        for name in sorted(OLD_FORMAT.intersection(sections.bodies)):
            if name.endswith("-file") or name.startswith("weight-"):
                raise InputError(
                    f"[{name}] belongs to the old ini format, which needs [ttable-file] and cannot "
                    "be mixed with [feature]; keep one of the two formats",
                    sections.path,
                    sections.starts[name],
                )
        return
    converter = _Converter(sections)
    converter.language_models()
    converter.generation()
    converter.reordering()
    converter.penalties()
    converter.input_scores()
    converter.tables()
    converter.refuse_leftovers()
    sections.bodies["feature"] = converter.features
    sections.bodies["weight"] = converter.weights + sections.take("weight")
