"""The steps that write a moses.ini do so in one way."""

from moses_ext.decoder.ini.ini import Ini
from moses_ext.experiment.step import Job

INI = "moses.ini"


def write_ini(job: Job, ini: Ini) -> None:
    """Write the system with relative paths into the work folder, so that the folder can move."""
    ini.write(job / INI, movable=job.folder.parent)
