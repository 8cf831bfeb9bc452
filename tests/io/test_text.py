import bz2
import gzip
import lzma
import os
import subprocess
import sys
import zlib
from unittest import mock

import pytest

from cistrix.core import progress
from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.io import limits, text
from cistrix.io.text import open_text
from cistrix.workflows.load import load_sequences


def lines(path):
    with open_text(path) as file:
        return list(file)


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("name", ["input.txt", "input.gz"])
def test_compression_is_told_by_content(saved, compress, name):
    assert lines(saved(compress(b"a\nb\n"), name)) == ["a", "b"]


@pytest.mark.parametrize("content", ["é\n\nb", "é\r\n\r\nb\r\n", "é\r\rb\r", "\ufeffé\n\nb\n"])
@pytest.mark.parametrize("block", [1, 2, 100])
def test_line_ends_and_byte_order_mark(saved, monkeypatch, content, block):
    monkeypatch.setattr(text, "BLOCK", block)
    assert lines(saved(content)) == ["é", "", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \r\n\n", "empty"),
        (gzip.compress(b""), "empty"),
        (gzip.compress(b">a\nACGT\n" * 99)[:-9], "truncated"),
        (gzip.compress(b">a\nACGT\n")[:-8] + bytes(8), "damaged"),
        (">a\nACGT".encode("utf-16"), "UTF-16"),
        (">é\nACGT".encode("latin-1"), "not UTF-8"),
        (b"PK\x03\x04\x14\x00\xff", "workbook"),
        (b"BAM\x01\x00\x00", "binary"),
    ],
)
def test_what_is_not_text_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(InputError) as caught:
        lines(saved(content))
    assert cause in caught.value.cause


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path, cause in ((tmp_path / "absent", "No such file"), (tmp_path, "directory")):
        with pytest.raises(InputError, match=cause) as caught:
            lines(path)
        assert caught.value.path == path


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_pipe_is_read_whole_and_refused_the_second_time(compress):
    source, sink = os.pipe()
    os.write(sink, compress(b">a\nACGT\n>b\nGG\n"))
    os.close(sink)
    with recording() as ledger:
        assert load_sequences(f"/dev/fd/{source}").strings() == ["ACGT", "GG"]
    assert ledger.inputs == []
    with pytest.raises(InputError, match="read only once"):
        load_sequences(f"/dev/fd/{source}")
    os.close(source)


def test_repetitive_text_is_refused_only_when_compressed(saved):
    content = (b"ACGT" * 250 + b"\n") * 9000
    assert len(lines(saved(content))) == 9000
    with pytest.raises(InputError, match="200 times"):
        lines(saved(gzip.compress(content)))


def test_a_genome_may_open_with_a_long_gap(saved):
    content = b">chr15\n" + (b"N" * 60 + b"\n") * 350_000 + b"ACGT\n"
    assert load_sequences(saved(gzip.compress(content))).lengths.tolist() == [21_000_004]


def test_limits_on_lines_names_columns_and_rows(saved, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 4096)
    monkeypatch.setattr(text, "MAX_LINE", 10_000)
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    monkeypatch.setattr(limits, "MAX_BASES", 20_000)
    for content, cause in [
        ("ACGT\n" + "A" * 20_000, "line 2: the line is longer"),
        (">" + "x" * 1001 + "\nACGT", "name is longer"),
        ("ACGT" + ",1" * 1001, "1,000 columns"),
        (">a\nACGT\n" * 51, "50 rows"),
        (">a\n" + "A" * 20_001, "20,000 bases"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_sequences(saved(content))


_CAPPED = """
import resource, sys
from cistrix.core.errors import InputError
from cistrix.workflows.load import load_sequences
resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))
for path in sys.argv[1:]:
    try:
        load_sequences(path)
    except InputError as error:
        print(error.cause)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_gzip_bombs_are_refused_within_500_megabytes(saved):
    """Each file is a few megabytes that would decompress to four gigabytes."""
    bombs = [(b"", b"\0"), (b"", b"A"), (b"", b"\n"), (b">", b"x"), (b">a\n", b"A")]
    bombs += [(b"", b">a\n" + b"ACGT" * 25 + b"\n"), (b"", b"chr1\t10000000\t10000200\tpeak\t9\n")]
    paths = []
    for index, (start, unit) in enumerate(bombs):
        member = zlib.compress(unit * (2**22 // len(unit)), wbits=31)
        paths.append(saved(gzip.compress(start) + member * 1000, f"bomb{index}"))
    done = subprocess.run(
        [sys.executable, "-c", _CAPPED, *paths],
        capture_output=True,
        text=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    expected = ["binary", "200 times", "blanks", "line is longer", *["200 times"] * 3]
    causes = done.stdout.splitlines()
    assert len(causes) == len(expected), done.stderr
    assert all(part in cause for part, cause in zip(expected, causes, strict=True)), causes


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_large_file_shows_how_much_of_it_is_read(saved, monkeypatch, compress):
    path, screen = saved(compress(b"a\n" * 1000)), mock.Mock()
    with progress._showing(screen):
        lines(path)
        assert not screen.update.called
        monkeypatch.setattr(text, "_WORTH_A_BAR", 10)
        lines(path)
    [bar] = screen.remove.call_args.args
    assert bar.done == bar.total == path.stat().st_size
