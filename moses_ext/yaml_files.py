"""The YAML files that users write are read into typed records, with errors that name the line."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from moses_base.errors import InputError, PathArg, suggest
from moses_base.reader import read_lines

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000  # With every alias expanded.
MAX_DEPTH = 30

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)
Item = TypeVar("Item")
# A list, where one value may stand for a list of one.
Several = Annotated[
    tuple[Item, ...], BeforeValidator(lambda x: x if isinstance(x, list | tuple) else (x,))
]

# YAML 1.2's plain values. PyYAML's 1.1 would read the language `no` as false, and 1e-3 as text.
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,30})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))([eE][-+]?[0-9]{1,2})?")


class Record(BaseModel):
    """A record is a part of a document. Unknown keys are errors."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )


def _scalar(node: yaml.ScalarNode) -> Any:
    text: str = node.value
    if "\0" in text or re.search("[\ud800-\udfff]", text):
        raise InputError("holds an escape for no valid character", line=node.start_mark.line + 1)
    if node.style:
        return text
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) is None and isinstance(annotation, type):
        yield from [annotation] if issubclass(annotation, BaseModel) else []
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    """Return the keys that are valid beside the last one of `place`."""
    is_name = False  # Whether this part of the place is a name that the user chose.
    for part in place[:-1]:
        if is_name or part not in model.model_fields:
            is_name = False
            continue
        annotation = model.model_fields[str(part)].annotation
        is_name = get_origin(annotation) is dict
        model = next(_models_in(annotation), model)
    return list(model.model_fields)


@dataclass
class Document:
    """A document holds the plain data of a YAML file, and the line of each key in it."""

    path: PathArg
    data: Any = None
    lines: dict[Place, int | None] = field(default_factory=dict)  # None if set from outside.
    # A place that the program added has the lines of the place that it was made from.
    aliases: dict[Place, Place] = field(default_factory=dict)
    _values: int = 0

    @classmethod
    def read(cls, path: PathArg) -> "Document":
        """Read a file that holds keys and values."""
        text = ""
        for line in read_lines(path):
            # Pasted text has no-break spaces, and YAML would end lines at more than LF.
            text += re.sub("[\xa0\r\x85\u2009\u2028\u2029\u202f]", " ", line) + "\n"
            if len(text) > MAX_BYTES:
                raise InputError("is over 1 MB; is it the right file?", path)
        document = cls(path)
        document.data = document._parse(text, ())
        if not isinstance(document.data, dict):
            raise InputError("must hold lines of the form 'key: value'", path)
        return document

    def _parse(self, text: str, place: Place) -> Any:
        try:
            depth = 0
            for event in yaml.parse(text, yaml.BaseLoader):  # This much does not recurse.
                if isinstance(event, yaml.CollectionStartEvent):
                    depth += 1
                elif isinstance(event, yaml.CollectionEndEvent):
                    depth -= 1
                if depth > MAX_DEPTH:
                    raise InputError(f"is nested more than {MAX_DEPTH} deep; flatten it")
            node = yaml.compose(text, yaml.BaseLoader)
            return None if node is None else self._build(node, place)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or str(error).splitlines()[0]
            message = f"is not valid YAML: {problem}; indent with spaces, and quote odd values"
            raise InputError(message, self.path, mark and mark.line + 1) from None
        except InputError as error:
            raise InputError(error.message, self.path, error.line) from None

    def _build(self, node: yaml.Node, place: Place) -> Any:
        self._values += 1
        if self._values > MAX_VALUES or len(place) > MAX_DEPTH:
            message = f"has over {MAX_VALUES:,} values or {MAX_DEPTH} levels with aliases expanded"
            raise InputError(message, line=node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.lines[(*place, index)] = item.start_mark.line + 1
            return [self._build(item, (*place, i)) for i, item in enumerate(node.value)]
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError("a key must be a plain name", line=line)
            _scalar(key)
            if key.value in own:
                raise InputError(f"'{key.value}' is given twice; keep one", line=line)
            self.lines[(*place, key.value)] = line
            built = self._build(value, (*place, key.value))
            if key.value != "<<":
                own[key.value] = built
                continue
            for parent in built if isinstance(built, list) else [built]:
                if not isinstance(parent, dict):
                    raise InputError("'<<' needs an alias of keys and values", line=line)
                inherited = parent | inherited
        return inherited | own

    def set(self, setting: str) -> Place:
        """Apply `--set a.b=VALUE`, where the value is YAML, and return the key's place."""
        key, equals, text = setting.partition("=")
        if not (key and equals):
            raise InputError(f"--set needs KEY=VALUE, such as tuning.rounds=5, not '{setting}'")
        value = Document(f"--set {key}")._parse(text, ()) if text.strip() else None
        place = assign(self.data, key, value)
        self.lines = {at: n for at, n in self.lines.items() if at[: len(place)] != place}
        self.lines[place] = None
        return place

    def is_set_outside(self, *place: str) -> bool:
        """Return whether the key's value comes from `--set`."""
        return place in self.lines and self.lines[place] is None

    def error(self, message: str, *place: str | int) -> InputError:
        """Return an error at the nearest key of `place` that the file has."""
        name = ".".join(map(str, place))
        place = (*self.aliases.get(place[:2], place[:2]), *place[2:])
        known = (place[:n] for n in range(len(place), 0, -1) if place[:n] in self.lines)
        nearest = next(known, ())
        outside = [at for at, line in self.lines.items() if line is None]
        if any(at == nearest or (not nearest and at[: len(place)] == place) for at in outside):
            return InputError(f"--set {name}: {message}")
        return InputError(
            f"{name}: {message}" if name else message, self.path, self.lines.get(nearest)
        )

    @contextmanager
    def blame(self, *place: str | int) -> Iterator[None]:
        """Point the input errors of a block at a key, unless they point at one already."""
        try:
            yield
        except InputError as error:
            if error.path is self.path or error.message.startswith("--set"):
                raise
            raise self.error(str(error), *place) from None

    def validate(self, model: type[Model], data: Any = None, place: Place = ()) -> Model:
        """Return the whole document as a record, or `data`, which stands at `place`."""
        try:
            return model.model_validate(self.data if data is None else data)
        except ValidationError as failure:
            # A misspelt key explains the missing one.
            error = min(failure.errors(), key=lambda found: found["type"] != "extra_forbidden")
        # Pydantic puts the names of validators among the keys.
        where = tuple(part for part in error["loc"] if not re.search(r"[\[(]", str(part)))
        if error["type"] == "extra_forbidden" and where[-1:] != error["loc"][-1:]:
            where = (*where, error["loc"][-1])
        got = repr(error["input"])[:60]
        if error["type"] == "extra_forbidden":
            message = f"unknown key; {suggest(str(where[-1]), _keys_at(model, where))}"
        elif error["type"] == "missing":
            message = "this key is needed; add it"
        elif error["type"] == "value_error":
            message = error["msg"].removeprefix("Value error, ")
        elif error["type"] in ("model_type", "dict_type"):
            message = f"needs keys and values below it, not {got}"
        elif error["type"] == "tuple_type":
            message = f"needs a list such as [a, b], not {got}"
        else:
            message = f"{error['msg'].replace('Input should', 'should')}, not {got}"
        raise self.error(message, *place, *where)


def assign(data: dict[str, Any], key: str, value: Any) -> Place:
    """Set a dotted key, making the levels above it, and return its place."""
    parts: Sequence[str] = key.split(".")
    place: list[str] = []
    while True:
        # A name may itself hold dots, as in random-0.2.
        length = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in data), 1)
        place.append(".".join(parts[:length]))
        parts = parts[length:]
        if not parts:
            data[place[-1]] = value
            return tuple(place)
        below = data.get(place[-1])
        if below is not None and not isinstance(below, dict):
            raise InputError(f"{key}: {'.'.join(place)} has no keys below it; set it whole")
        data[place[-1]] = dict(below or {})
        data = data[place[-1]]
