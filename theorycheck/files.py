"""Reading and writing the user's files."""

import contextlib
import os
from pathlib import Path

from theorycheck.errors import InputError

MAX_BYTES = 64 * 2**20
# An installation has `proofs/` inside the package, and a clone has it beside the package.
PROOFS = next(folder for home in Path(__file__).resolve().parents[:2] if (folder := home / "proofs").is_dir())


def read_text(path: str | os.PathLike[str], errors: str = "strict", encoding: str = "utf-8-sig") -> str:
    """The text of a file, without a byte-order mark and with `\\n` ending its lines. `-` is standard input."""
    try:
        source = 0 if path == "-" else path
        with open(source, encoding=encoding, errors=errors, closefd=path != "-") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{path}: a file is limited to {MAX_BYTES // 2**20} MiB")
    if "\0" in text[:8]:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def write_whole(path: str | os.PathLike[str], data: str | bytes) -> None:
    """Write the file whole or leave it as it was. Missing folders are made, and text is written as UTF-8."""
    content = data.encode() if isinstance(data, str) else data
    try:
        if Path(path).exists() and not Path(path).is_file():
            # Renaming over a device or a pipe, such as /dev/stdout, would replace it.
            Path(path).write_bytes(content)
        else:
            _replace(Path(path).resolve(), content)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def user_cache() -> Path:
    """The folder in which this user's system lets theorycheck keep what it can make or fetch again."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(base, "theorycheck")


def cache_folder() -> Path:
    """Where this user's evidence and the checksums of outputs are kept."""
    return Path(os.environ.get("THEORYCHECK_CACHE") or user_cache())


def keep_in_cache(path: Path, text: str) -> None:
    """Write a file in the cache folder, if that can be done."""
    with contextlib.suppress(InputError, OSError):
        # The entries quote the paper, which may be confidential.
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, text)
