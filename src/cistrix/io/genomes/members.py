"""The FASTA files that make up a genome: one, or those in a folder or a tar archive."""

import lzma
import re
import tarfile
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import cast

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.core.progress import track
from cistrix.io.limits import FASTA_EXPANSION_GRACE, MAX_EXPANSION
from cistrix.io.text import BLOCK, TextFile, decoded, open_text, reading_bar

_FASTA_NAME = re.compile(r"[^.].*\.(fa|fas|fasta|fna|fsa)(\.masked)?(\.(b?gz|bz2|xz|zst))?", re.I)
_DAMAGE = (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, OSError)


def genome_files(path: Path) -> list[Path]:
    """The file itself, or a folder's FASTA files in order of name."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if _FASTA_NAME.fullmatch(file.name))
    if not files:
        raise _no_fasta(path, "folder")
    return files


def fasta_texts(path: Path) -> Iterator[TextFile]:
    """Open each FASTA file in turn. An archive is read as it stands, and never unpacked."""
    files = genome_files(path)
    for file in track(files, "Reading chromosomes") if len(files) > 1 else files:
        if _is_archive(file):
            yield from _archived_texts(file)
        else:
            with open_text(file) as text:
                yield text


def _is_archive(path: Path) -> bool:
    try:
        return tarfile.is_tarfile(path)
    except _DAMAGE:
        return False  # Reading it as text will name the fault.


def _archived_texts(path: Path) -> Iterator[TextFile]:
    room, read, others = max(FASTA_EXPANSION_GRACE, MAX_EXPANSION * path.stat().st_size), 0, 0
    try:
        with path.open("rb") as raw, tarfile.open(fileobj=raw) as archive, reading_bar(path) as bar:
            for member in archive:
                bar.advance(raw.tell() - bar.done)
                if (room := room - member.size - tarfile.BLOCKSIZE) < 0:
                    cause = f"it unpacks to more than the limit of {MAX_EXPANSION} times its size"
                    raise InputError(cause, path=path)
                name = PurePosixPath(member.name).name
                if member.isfile() and _FASTA_NAME.fullmatch(name):
                    read += 1
                    file = cast(BufferedReader, archive.extractfile(member))
                    with decoded(path / name, file) as text:
                        yield text
                else:
                    others += not member.isdir()
            _check_end(archive)
    except _DAMAGE as error:
        raise InputError(
            f"the archive is truncated or damaged ({error})",
            path=path,
            remedy="Copy or fetch it again.",
        ) from None
    if not read:
        raise _no_fasta(path, "archive")
    ledger.count(others, "files in the genome's archive ignored: they are not FASTA files")


def _check_end(archive: tarfile.TarFile) -> None:
    """tarfile stops quietly at a cut between two members, but a whole archive ends in zeros."""
    assert archive.fileobj is not None
    rest = archive.fileobj.read(BLOCK)
    if not rest or any(rest[: tarfile.BLOCKSIZE]):
        raise tarfile.ReadError("its end is missing")


def _no_fasta(path: Path, kind: str) -> InputError:
    return InputError(
        f"the {kind} has no FASTA file",
        path=path,
        remedy="Chromosomes are read from files ending in .fa, .fasta or .fna, compressed or not.",
    )
