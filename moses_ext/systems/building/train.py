"""This module trains a whole system: its models, and the moses.ini that joins them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from moses_base.errors import InputError
from moses_base.folders import check_output_folder, output_folder
from moses_base.settings import public_function
from moses_base.threads import thread_count
from moses_ext.decoder.ini.ini import Ini, standard_ini
from moses_ext.systems.building.extra_models.model import Training, extra_models
from moses_ext.systems.building.settings import TrainSettings
from moses_ext.systems.system import INI
from phrase_tables.parallel import read_corpus
from phrase_tables.training import train as tables


def with_further_scores(ini: Ini, scores: int) -> Ini:
    """Return a standard system for a table with count bins or domains, whose weights start at 0."""
    table = next(feature for feature in ini.features if feature.is_phrase_table)
    usual = ini.weights[table.name]
    weights = {**ini.weights, table.name: (*usual, *[0.0] * (scores - len(usual)))}
    return replace(ini, weights=weights).with_arguments(table.name, {"num-features": str(scores)})


def with_extra_models(ini: Ini, names: Sequence[str], folder: Path) -> Ini:
    """Return the system with the features of some extra models, whose files are in `folder`."""
    for model in extra_models(names):
        ini = model.add(ini, folder)
    return ini


def run_training(settings: TrainSettings) -> Path:
    """Train on tokenised pairs, aligning them unless `alignment` is given. Returns the ini."""
    settings = settings.with_recipe()
    folder, threads = Path(settings.output_dir).resolve(), thread_count(settings.threads)
    for lm in settings.language_models:
        if not Path(lm).is_file():
            raise InputError("no such file; make the model with `moses-ext lm train`", lm)
    phrases, reordering = folder / tables.PHRASE_TABLE, folder / tables.REORDERING_TABLE
    ini = standard_ini(phrases, settings.language_models, reordering)
    models = extra_models(settings.extra_models)
    names = [INI, *tables.TABLE_FILES, *(name for model in models for name in model.files)]
    check_output_folder(settings.output_dir, "train", names)

    corpus = read_corpus(settings.source, settings.target, threads)
    links = tables.find_links(corpus, settings.alignment, settings)
    with output_folder(settings.output_dir, "train", INI) as staging:
        scores = tables.write_tables(corpus, links, staging, settings).scores
        for model in models:
            model.train(Training(corpus, links, staging, threads, settings.memory))
        ini = with_extra_models(with_further_scores(ini, scores), settings.extra_models, folder)
        ini.write(staging / INI, for_folder=folder)
    return Path(settings.output_dir, INI)


train_system = public_function("train_system", TrainSettings, run_training)
