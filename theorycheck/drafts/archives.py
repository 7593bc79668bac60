"""The LaTeX sources in an archive, such as Overleaf and arXiv give out."""

import gzip
import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from theorycheck.errors import InputError
from theorycheck.files import MAX_BYTES

MAX_MEMBERS = 10_000
MAX_ARCHIVE_BYTES = 256 * 2**20
# The endings of what a draft may include as text, and of arXiv's note on the main file.
SOURCES = (
    *("", ".tex", ".ltx", ".latex", ".sty", ".cls", ".clo", ".def", ".cfg", ".inc", ".txt", ".bbl", ".tab", ".dat"),
    *(".tikz", ".pgf", ".pdf_tex", ".eps_tex", ".pdf_t", ".pdftex_t", ".pstex_t", ".json", ".xxx"),
)
# The signatures of the formats.
_GZIP, _ZIP, _TAR, _TAR_OFFSET = b"\x1f\x8b", b"PK", b"ustar", 257
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, gzip.BadGzipFile, EOFError, ValueError, RuntimeError)


class _Member(NamedTuple):
    name: str
    size: int
    is_file: bool
    read: Callable[[], bytes]


def is_archive(path: Path) -> bool:
    """Whether it is named as an archive is, or is compressed. arXiv's downloads may have no ending."""
    if path.suffix.lower() in (".zip", ".tar", ".gz", ".tgz"):
        return not path.is_dir()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2) == _GZIP


def unpack(archive: Path, folder: Path) -> None:
    """Write the archive's sources into the folder. Links and all other files are left out."""
    try:
        for name, member in _sources(_members(archive)).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(member.read())
    except InputError as error:
        raise InputError(f"{archive}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{archive}: this is no archive, or a damaged one ({error})") from None
    except OSError as error:
        raise InputError(f"{archive}: cannot unpack it: {error.strerror}") from None


def _sources(members: Iterable[_Member]) -> dict[Path, _Member]:
    listed = list(islice(members, MAX_MEMBERS + 1))
    if len(listed) > MAX_MEMBERS:
        raise InputError(f"an archive is limited to {MAX_MEMBERS} members")
    files = {_inside(member.name): member for member in listed if member.is_file}
    sources = {name: member for name, member in files.items() if name.suffix.lower() in SOURCES}
    if sum(member.size for member in sources.values()) > MAX_BYTES:
        raise InputError(f"the sources in an archive are limited to {MAX_BYTES // 2**20} MiB")
    return sources


def _inside(name: str) -> Path:
    """The path of a member, whose name may have either kind of slash."""
    path = PureWindowsPath(name)
    if path.anchor or any(part == ".." or PureWindowsPath(part).drive for part in path.parts):
        raise InputError(f"its member {name} points outside it")
    return Path(*path.parts)


def _members(archive: Path) -> Iterator[_Member]:
    with archive.open("rb") as file:
        content = _limited(file)
    if content.startswith(_ZIP):
        return _zip_members(zipfile.ZipFile(io.BytesIO(content)))
    is_compressed = content.startswith(_GZIP)
    if is_compressed:
        content = _limited(gzip.GzipFile(fileobj=io.BytesIO(content)))
    if content.startswith(b"%PDF"):
        raise InputError("it holds a PDF, which cannot be read, and no LaTeX source")
    if is_compressed and not content.startswith(_TAR, _TAR_OFFSET):
        name = f"{archive.name.removesuffix('.gz').removesuffix('.tex')}.tex"
        return iter([_Member(name, len(content), True, lambda: content)])
    return _tar_members(tarfile.TarFile(fileobj=io.BytesIO(content)))


def _limited(file: io.BufferedIOBase) -> bytes:
    content = file.read(MAX_ARCHIVE_BYTES + 1)
    if len(content) > MAX_ARCHIVE_BYTES:
        raise InputError(f"an archive is limited to {MAX_ARCHIVE_BYTES // 2**20} MiB; unpack it, and name its folder")
    return content


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    def read(info: zipfile.ZipInfo) -> bytes:
        # The other methods cannot be held to the size that the archive declares.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{info.filename} is encrypted or unusually compressed; unpack it, and name its folder")
        with archive.open(info) as file:
            return file.read(info.file_size + 1)

    for info in archive.infolist():
        is_file = not info.filename.endswith(("/", "\\")) and not stat.S_ISLNK(info.external_attr >> 16)
        yield _Member(info.filename, info.file_size, is_file, partial(read, info))


def _tar_members(archive: tarfile.TarFile) -> Iterator[_Member]:
    def read(info: tarfile.TarInfo) -> bytes:
        file = archive.extractfile(info)
        assert file
        return file.read()

    return (_Member(info.name, info.size, info.isfile(), partial(read, info)) for info in archive)
