"""Hits as text. A genome has tens of millions, too many for a string per field.

Each `_put` function writes at `out[at]` and returns the place after what it wrote. Labels come as
one array of bytes with offsets, and are copied 32 bytes at a time: so they and `out` must be
followed by `SLACK` spare bytes.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cistrix.kernels.jit import inline, kernel
from cistrix.kernels.lanes import load, store

SLACK = 32
NUMBERS_AND_TABS = 80
"""The most that a row takes besides its labels and its site."""

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

_TAB, _NEWLINE, _ZERO, _POINT, _PLUS, _MINUS, _E = b"\t\n0.+-e"
_LETTERS = np.frombuffer(b"ACGT", np.uint8)
_POWERS = 10.0 ** np.arange(304)


@inline
def _put(out: Bytes, at: int, byte: int) -> int:
    out[np.uint64(at)] = byte
    return at + 1


@inline
def _put_label(out: Bytes, at: int, text: Bytes, offsets: Integers, index: int) -> int:
    low, size = offsets[index], offsets[index + 1] - offsets[index]
    for k in range(0, size, SLACK):
        store(out, at + k, load(text, low + k, SLACK))
    return at + size


@inline
def _put_digits(out: Bytes, at: int, number: int, least: int) -> int:
    """A number that is not negative, with leading zeros up to `least` digits."""
    digits, limit = 1, 10
    while number >= limit or digits < least:
        digits, limit = digits + 1, limit * 10
    rest = np.uint64(number)
    for k in range(digits):
        _put(out, at + digits - 1 - k, _ZERO + int(rest % np.uint64(10)))
        rest //= np.uint64(10)
    return at + digits


@inline
def _put_hundredths(out: Bytes, at: int, number: int) -> int:
    if number < 0:
        at = _put(out, at, _MINUS)
    at = _put(out, _put_digits(out, at, abs(number) // 100, 1), _POINT)
    return _put_digits(out, at, abs(number) % 100, 2)


@inline
def _put_probability(out: Bytes, at: int, p: float, log10_p: float) -> int:
    """As `%.2e`."""
    exponent = math.ceil(-log10_p)
    digits = int(p * _POWERS[exponent + 2] + 0.5)
    if digits >= 1000:
        digits, exponent = 100, exponent - 1
    at = _put(out, _put_hundredths(out, at, digits), _E)
    return _put_digits(out, _put(out, at, _MINUS if exponent else _PLUS), exponent, 2)


@inline
def _put_site(out: Bytes, at: int, codes: Bytes, start: int, width: int, reverse: bool) -> int:
    """The letters on the motif's strand, and a line end."""
    place, step, flip = (start + width - 1, -1, 3) if reverse else (start, 1, 0)
    for k in range(width):
        _put(out, at + k, _LETTERS[np.uint64(codes[np.uint64(place + step * k)] ^ flip)])
    return _put(out, at + width, _NEWLINE)


@kernel
def site_lines(
    codes: Bytes, starts: Integers, widths: Integers, reverse: NDArray[np.bool_], out: Bytes
) -> None:
    """The letters of each site, one a line."""
    at = 0
    for i in range(len(starts)):
        at = _put_site(out, at, codes, starts[i], widths[i], reverse[i])


@kernel
def hit_rows(
    motif_labels: tuple[Bytes, Integers, Integers],
    sequence_labels: tuple[Bytes, Integers, Integers],
    start: Integers,
    width: Integers,
    reverse: NDArray[np.bool_],
    score: Integers,
    p_value: NDArray[np.float64],
    log10_p: NDArray[np.float64],
    codes: Bytes,
    code_start: Integers,
    bed: bool,
    out: Bytes,
) -> int:
    """Write a row per hit, as TSV or BED6, and return the number of bytes.

    Labels are `(text, offsets, the label of each hit)`, and each ends in its tab.
    """
    motif_text, motif_offsets, motif = motif_labels
    sequence_text, sequence_offsets, sequence = sequence_labels
    at = 0
    for i in range(len(start)):
        strand = _MINUS if reverse[i] else _PLUS
        if not bed:
            at = _put_label(out, at, motif_text, motif_offsets, motif[i])
        at = _put_label(out, at, sequence_text, sequence_offsets, sequence[i])
        at = _put(out, _put_digits(out, at, start[i], 1), _TAB)
        at = _put(out, _put_digits(out, at, start[i] + width[i], 1), _TAB)
        if bed:
            at = _put_label(out, at, motif_text, motif_offsets, motif[i])
            at = _put(out, _put_digits(out, at, min(1000, int(0.5 - 10 * log10_p[i])), 1), _TAB)
            at = _put(out, _put(out, at, strand), _NEWLINE)
        else:
            at = _put(out, _put(out, at, strand), _TAB)
            at = _put(out, _put_hundredths(out, at, score[i]), _TAB)
            at = _put(out, _put_probability(out, at, p_value[i], log10_p[i]), _TAB)
            at = _put_site(out, at, codes, code_start[i], width[i], reverse[i])
    return at
