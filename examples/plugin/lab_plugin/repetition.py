"""This declares the decoder feature of native/repetition.cc."""

from dataclasses import dataclass
from pathlib import Path

from moses_ext.plugin import FeatureKind, Settings, setting


@dataclass(frozen=True)
class RepetitionSettings(Settings):
    """These are the arguments of the feature's line in moses.ini."""

    shortest: int = setting(1, "Words with fewer bytes may repeat.", low=1)


KIND = FeatureKind(
    library=Path(__file__).with_name("librepetition.so"), settings=RepetitionSettings
)
