"""Getting Debian packages and reading the files in them, without root and without installing."""

import io
import shutil
import subprocess
import tarfile
from collections.abc import Sequence
from pathlib import Path

_AR_MAGIC = b"!<arch>\n"
_AR_HEADER_BYTES = 60
# The system's hooks would write to its own folders.
_APT_SETTINGS = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::Retries "3";
"""


class PackageError(Exception):
    """A package cannot be had or read."""


def download(names: Sequence[str], folder: Path) -> None:
    """Put the packages into `folder`, where apt also keeps its lists."""
    if shutil.which("apt-get") is None:
        raise PackageError("this system has no apt-get")
    folder = folder.resolve()
    for private in ("lists/partial", "cache/archives/partial"):
        (folder / private).mkdir(parents=True, exist_ok=True)
    (folder / "apt.conf").write_text(_APT_SETTINGS)
    apt = ["apt-get", "-q", "-c", str(folder / "apt.conf")]
    apt += ["-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder / 'cache'}"]
    said = ""
    # An update fails if any one repository does, so only the download decides.
    for arguments in (["update"], ["download", *names]):
        done = subprocess.run([*apt, *arguments], cwd=folder, capture_output=True, text=True)
        said += done.stderr
    if done.returncode != 0:
        raise PackageError(f"apt-get could not download the packages. It said:\n{said.strip()}")


def find(name: str, folder: Path) -> Path:
    """The .deb file of a package."""
    found = sorted(folder.glob(f"{name}_*.deb"))
    if not found:
        raise PackageError(f"{folder} has no {name}_*.deb")
    return found[-1]


def _data_archive(package: Path) -> bytes:
    if shutil.which("dpkg-deb"):  # It also knows zstd, which Ubuntu uses.
        done = subprocess.run(["dpkg-deb", "--fsys-tarfile", package], capture_output=True)
        if done.returncode != 0:
            raise ValueError(done.stderr.decode(errors="replace").strip())
        return done.stdout
    with package.open("rb") as file:
        if file.read(len(_AR_MAGIC)) == _AR_MAGIC:
            while header := file.read(_AR_HEADER_BYTES):
                size = int(header[48:58])
                member = file.read(size + size % 2)[:size]
                if header.startswith(b"data.tar.zst"):
                    raise ValueError("it is packed with zstd; take Debian's package, not Ubuntu's")
                if header.startswith(b"data.tar"):
                    return member
    raise ValueError("it is not a Debian package")


def files(package: Path) -> dict[str, bytes]:
    """The content of each regular file, in the order of their paths. Nothing is written to disk."""
    try:
        with tarfile.open(fileobj=io.BytesIO(_data_archive(package))) as archive:
            found = {
                member.name.removeprefix("./"): content.read()
                for member in archive
                if member.isfile() and (content := archive.extractfile(member))
            }
    except (ValueError, EOFError, tarfile.TarError) as error:
        raise PackageError(f"{package} cannot be unpacked: {error}") from None
    return dict(sorted(found.items()))
