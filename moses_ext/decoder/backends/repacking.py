"""We read a text model however it was packed or saved. Moses needs a copy in a form it knows."""

import codecs
from pathlib import Path

from moses_base.reader import read_blocks
from moses_base.streams import COMPRESSED_ENDINGS, open_bytes
from moses_base.writer import open_output
from moses_ext.decoder.ini.ini import Feature, Ini

_HEAD_BYTES = 4096
_GZIP = b"\x1f\x8b"
_BZIP2_AND_XZ = (b"BZh", b"\xfd7zXZ")
_GZIP_READERS = ("PhraseDictionaryMemory", "LexicalReordering", "Generation", "OpSequenceModel")


def _may_be_gzipped(feature: Feature, key: str) -> bool:
    """Moses unpacks tables and n-gram models, but no word lists or counts."""
    return key == "path" and (feature.kind in _GZIP_READERS or feature.is_language_model)


def _moses_reads(file: Path, may_be_gzipped: bool) -> bool:
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    is_gzipped = head.startswith(_GZIP)
    # Moses goes by the name, and we go by the content.
    if head.startswith(_BZIP2_AND_XZ) or is_gzipped != (may_be_gzipped and file.suffix == ".gz"):
        return False
    if is_gzipped:
        with open_bytes(file) as unpacked:
            head = unpacked.read(_HEAD_BYTES)
    is_binary = b"\0" in head
    return is_binary or not (head.startswith(codecs.BOM_UTF8) or b"\r\n" in head)


class Repacker:
    """A repacker looks at each file once, and keeps its copies in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._usable: dict[tuple[Path, bool], Path] = {}

    def apply(self, ini: Ini) -> Ini:
        """Return the system with its text models plain or gzipped, and with plain line ends."""
        for feature in ini.features:
            for key, path in feature.paths.items():
                files = feature.files_of(key)
                if files not in ([Path(path)], [Path(f"{path}.gz")]):
                    continue  # The path names a binary table, or nothing.
                usable = self._for_moses(files[0], _may_be_gzipped(feature, key))
                if usable != files[0]:
                    ini = ini.with_path(feature.name, key, usable)
        return ini

    def _for_moses(self, file: Path, may_be_gzipped: bool) -> Path:
        if (file, may_be_gzipped) not in self._usable:
            usable = file
            if not _moses_reads(file, may_be_gzipped):
                stem = file.stem if file.suffix in COMPRESSED_ENDINGS else file.name
                name = f"{stem}.gz" if may_be_gzipped else stem
                usable = self._folder / f"repacked{len(self._usable)}" / name
                with open_output(usable) as copy:
                    copy.writelines(block.data for block in read_blocks(file))
            self._usable[file, may_be_gzipped] = usable
        return self._usable[file, may_be_gzipped]
