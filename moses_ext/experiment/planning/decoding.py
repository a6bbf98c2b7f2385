"""The decoding planner checks a system's `decoder` keys, and plans what its search needs."""

from contextlib import AbstractContextManager
from dataclasses import replace

from moses_base.errors import InputError, PathArg
from moses_base.part_settings import read_record
from moses_base.settings import each_value
from moses_ext.decoder.backends.backend import SEARCH_REVISION, Backend
from moses_ext.decoder.features.checking import check_features, decoding_paths
from moses_ext.decoder.features.kinds import FEATURE_KINDS
from moses_ext.decoder.ini.feature import Feature
from moses_ext.decoder.ini.flags import apply_flags, parse_flags
from moses_ext.decoder.ini.ini import Ini
from moses_ext.decoder.ini.parameters import PRINTING_OPTIONS
from moses_ext.decoder.ini.settings import read_settings
from moses_ext.experiment.costs import DECODING_SECONDS
from moses_ext.experiment.draft import SystemDraft
from moses_ext.experiment.planning.roles import Roles
from moses_ext.experiment.step import File, Keyed
from moses_ext.experiment.steps.systems.adapted import ItgSearch
from phrase_tables.reordering.settings import METHODS, ClassifierTraining, ReorderingSettings

# These take so many times as long as our cube pruning.
_ITG_SLOWNESS = 2
_STACK_SLOWNESS = 5
_MOSES_SLOWNESS = 8


class DecodingPlanner:
    """A decoding planner holds the `decoder` keys of the top level, replaced by a system's own."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._own_keys = roles.system.decoder.model_fields_set
        self.keys = roles.config.decoder_of(roles.system)
        with self.blame():
            self.backend = self._checked_backend()
        if self.is_embedded and roles.models.existing:
            _check_for_embedded(roles.models.existing)

    @property
    def is_embedded(self) -> bool:
        """Whether our own decoder runs the system."""
        return self.backend.value.name == "embedded"

    def blame(self, *key: str) -> AbstractContextManager[None]:
        """Point errors at a key of `decoder`: the system's own if it has it, or the top level's."""
        is_own = key[0] in self._own_keys if key else bool(self._own_keys)
        return self._roles.document.blame(*(self._roles.place if is_own else ()), "decoder", *key)

    def _checked_backend(self) -> Keyed[Backend]:
        backend = Backend.choose(self.keys.backend, self.keys.root)
        flags = parse_flags(self.keys.flags)
        flags = {name: values for name, values in flags.items() if "-overwrite" not in name}
        if ours := set(flags) & {*PRINTING_OPTIONS, "config", "show-weights", "threads"}:
            raise InputError(f"the run sets -{min(ours)} itself; remove it from the flags")
        if backend.name == "embedded":
            read_settings(apply_flags(Ini((), {}, {}), flags))
            return Keyed(backend, [backend.name, SEARCH_REVISION])
        # Another build of Moses may translate differently, so the program counts by content.
        program = backend.program(backend.name)
        self._roles.graph.inputs.programs.add(program)
        checksum = self._roles.graph.file(program).key
        return Keyed(backend, [backend.name, File(str(program), checksum)])

    def backend_for(self, system: Ini) -> Keyed[Backend]:
        """Return the backend, with a key that also covers the code of the system's features."""
        if not self.is_embedded:
            return self.backend
        graph = self._roles.graph
        # All our own kinds count, since an optional step may add any of them to the system.
        used = {each.kind for each in system.features if each.kind in FEATURE_KINDS}
        kinds = graph.identities((FEATURE_KINDS, kind) for kind in {*FEATURE_KINDS.built_in, *used})
        files = [
            graph.model(path)
            for feature in system.features
            if feature.kind not in FEATURE_KINDS.built_in
            for path in _outside_files(feature, system)
        ]
        return Keyed(self.backend.value, [self.backend.key, kinds, files])

    def flag_files(self, before: Ini, after: Ini) -> list[File]:
        """Return the files that a system has only after its flags were applied."""
        known = set(before.files())
        return [self._roles.graph.model(path) for path in after.files() if path not in known]

    def itg(self, draft: SystemDraft) -> ItgSearch | None:
        """Return the models of ITG search, if that is asked for."""
        keys, roles = self.keys, self._roles
        with self.blame("reordering_settings"):
            settings = read_record(ReorderingSettings, keys.reordering_settings, "the classifier")
        if keys.search == "phrase-based":
            # A system may leave the ITG search of the top level, whose classifier then lapses.
            has_lapsed = "search" in self._own_keys and "reordering" not in self._own_keys
            if keys.reordering in METHODS and not has_lapsed:
                with self.blame("reordering"):
                    raise InputError("a classifier needs `search: itg`")
            return None
        # From left to right, a classifier has lowered BLEU; see docs/itg.md.
        gains = keys.search == "itg" and roles.has("train")
        method = keys.reordering or (ClassifierTraining.method if gains else "none")
        with self.blame("search"):
            if not self.is_embedded:
                raise InputError("Moses has no ITG search; set `decoder.backend: embedded`")
            if method != "none" and not roles.has("train"):
                raise InputError("the classifier needs parallel text; name it as `corpora.train`")
        left_to_right = keys.search == "itg-constrained"
        if method == "none":
            return ItgSearch(None, keys.lexicalised, left_to_right)
        node = roles.models.classifier(roles.corpus["train"], roles.place, method, settings)
        draft.results["reordering"] = node
        classifier = draft.files[node.step.OUTPUTS[0]] = node.file(megabytes=0)
        return ItgSearch(classifier, keys.lexicalised, left_to_right)

    def seconds_per_megabyte(self) -> float:
        """Return an estimate of the processor time for decoding."""
        if self.keys.search == "itg":
            slowness = _ITG_SLOWNESS
        elif parse_flags(self.keys.flags).get("search-algorithm") == ["1"]:
            slowness = 1
        else:
            slowness = _STACK_SLOWNESS
        return DECODING_SECONDS * slowness * (1 if self.is_embedded else _MOSES_SLOWNESS)


def _outside_files(feature: Feature, system: Ini) -> list[PathArg]:
    """Check a plugin's feature, and return its library and the files that it reads."""
    (checked,) = check_features(replace(system, features=(feature,), sparse_weights=()))
    return [*each_value(FEATURE_KINDS[feature.kind].library), *checked.settings.files("input")]


def _check_for_embedded(ini: Ini) -> None:
    try:
        read_settings(ini)
        check_features(ini)
        decoding_paths(ini)
    except InputError as error:
        error.message = error.message.replace("--backend moses", "`decoder.backend: moses`")
        raise
