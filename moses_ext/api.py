"""These names are the public Python interface, and nothing else is. See docs/api.md.

Each function does the job of one command, from files to files.
"""

from moses_base.errors import InputError, MosesExtError
from moses_base.streams import TextFile
from moses_ext.adaptation.adapt import adapt
from moses_ext.decoder.backends.backend import Backend
from moses_ext.decoder.decoding import decode
from moses_ext.evaluation.score import score
from moses_ext.experiment.running.run import run
from moses_ext.lm.binarize import binarize_lm
from moses_ext.lm.estimate import train_lm
from moses_ext.lm.mix import mix_lms
from moses_ext.lm.query import perplexity
from moses_ext.paraphrase.paraphrase import paraphrase
from moses_ext.paraphrase.paraphraser import Paraphraser
from moses_ext.selection.select import select
from moses_ext.systems.building.itg import add_reordering
from moses_ext.systems.building.language_models import add_lm
from moses_ext.systems.building.train import train_system
from moses_ext.systems.check import check_system
from moses_ext.systems.decoding import decode_reranked
from moses_ext.systems.export import export_system
from moses_ext.systems.tuning.rerank import rerank
from moses_ext.systems.tuning.tune import tune
from moses_ext.text.prepare import prepare, undo
from moses_ext.translating.batches.batch import decode_batch
from moses_ext.translating.translate import translate
from moses_ext.translating.translator import Translator
from phrase_tables.alignment.align import align
from phrase_tables.classes.induce import induce_classes
from phrase_tables.lexica.export import export_table
from phrase_tables.lexica.pivot import pivot_lexicon
from phrase_tables.reordering.settings import ReorderingSettings
from phrase_tables.reordering.train import train_reordering
from phrase_tables.tools.check import check_table
from phrase_tables.tools.combine import combine_tables
from phrase_tables.tools.compact import compact_table
from phrase_tables.tools.filter import filter_table
from phrase_tables.tools.prune import prune_table

__all__ = [
    "Backend",
    "InputError",
    "MosesExtError",
    "Paraphraser",
    "ReorderingSettings",
    "TextFile",
    "Translator",
    "adapt",
    "add_lm",
    "add_reordering",
    "align",
    "binarize_lm",
    "check_system",
    "check_table",
    "combine_tables",
    "compact_table",
    "decode",
    "decode_batch",
    "decode_reranked",
    "export_system",
    "export_table",
    "filter_table",
    "induce_classes",
    "mix_lms",
    "paraphrase",
    "perplexity",
    "pivot_lexicon",
    "prepare",
    "prune_table",
    "rerank",
    "run",
    "score",
    "select",
    "train_lm",
    "train_reordering",
    "train_system",
    "translate",
    "tune",
    "undo",
]
