"""Checking variants against a genome, and writing both alleles out with their flanks."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cistrix.core.errors import InputError
from cistrix.core.ledger import count
from cistrix.dna.assemblies import name_assembly
from cistrix.dna.chromosomes import ChromosomeNames
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals
from cistrix.dna.sequences import Sequences, decode, encode, offsets_of
from cistrix.dna.variants import Variants

_BASES = re.compile("[ACGT]+|-")
_FIRST_REACH = 32
_MISMATCH_SHARE, _FEWEST_MISMATCHES = 1 / 3, 5
"""In the wrong assembly half of all substitutions mismatch: the rest meet REF or ALT by chance."""

_SWAPPED = "alleles are swapped: the genome has ALT, and the change is still ALT minus REF"
_MISMATCH = "alleles not scored: the genome has neither REF nor ALT there"
_NOT_BASES = "alleles not scored: REF or ALT is symbolic or not plain bases, or they are equal"
_NO_CHROMOSOME = "alleles not scored: the genome lacks their chromosome"
_TOO_LONG = "alleles not scored: longer than half the model's window, or without one, 50 bases"
_PADDED = "alleles have windows padded with N past a chromosome end"
_EITHER = "indels fit the genome with either allele: it is taken to have the longer one"
_STATUS = {"": "ok", _SWAPPED: "swapped", _MISMATCH: "mismatch"}


class Edit(NamedTuple):
    """The genome's bases from ``start``, and what replaces them; either may be empty."""

    chrom: str
    start: int
    own: str
    other: str


@dataclass(frozen=True, eq=False)
class Haplotypes:
    """Alleles between flanks. Rows ``2i`` and ``2i + 1`` are the genome's and the other one."""

    sequences: Sequences
    flank: int

    @classmethod
    def of(cls, edits: list[Edit], genome: Genome, flank: int) -> "Haplotypes":
        starts = np.array([edit.start for edit in edits], np.int64)
        ends = starts + np.array([len(edit.own) for edit in edits], np.int64)
        spans = Intervals.of([edit.chrom for edit in edits], starts - flank, ends + flank)
        letters, offsets = genome.letters(spans), offsets_of(spans.end - spans.start).tolist()
        pieces = []
        for edit, low, high in zip(edits, offsets, offsets[1:], strict=False):
            own = letters[low:high]
            pieces += [own, own[:flank] + edit.other.encode() + own[-flank:]]
        names = np.full(len(pieces), "", object)
        sequences = Sequences(encode(b"".join(pieces)), offsets_of(list(map(len, pieces))), names)
        return cls(sequences, flank)

    def __len__(self) -> int:
        return len(self.sequences) // 2

    def windows(self, width: int, shifts: NDArray[np.int64], *, other: bool = True) -> Sequences:
        """For each row and each shift, the window centred so far from the allele's middle.

        Without `other`, only for the genome's alleles.
        """
        middles = (self.sequences.starts + self.sequences.lengths // 2)[:: 1 if other else 2]
        starts = (middles[:, None] + shifts - width // 2).ravel()
        codes = np.lib.stride_tricks.sliding_window_view(self.sequences.codes, width)[starts]
        return Sequences.from_matrix(codes, [""] * len(codes))


class AlleleCheck:
    """Gives each variant of a stream its status, and refuses a file from another assembly."""

    def __init__(self, genome: Genome, longest: int, reach: int, path: Path | None) -> None:
        self._genome, self._longest, self._reach, self._path = genome, longest, reach, path
        self._finder = ChromosomeNames(genome)
        self._chromosomes: dict[str, str | None] = {}
        self._tally: Counter[str] = Counter()

    def check(self, variants: Variants) -> tuple[list[str], dict[int, Edit]]:
        """Each row's status, and the edits of the rows that can be scored."""
        for name in dict.fromkeys(variants.chrom):
            self._chromosomes[name] = self._finder.find(name)
        outcomes, stated = [""] * len(variants), {}
        columns = variants.chrom, variants.pos.tolist(), variants.ref, variants.alt
        for row, (name, pos, ref, alt) in enumerate(zip(*columns, strict=True)):
            chrom, ref, alt = self._chromosomes[name], ref.upper(), alt.upper()
            if chrom is None:
                outcomes[row] = _NO_CHROMOSOME
            elif ref == alt or not _BASES.fullmatch(ref) or not _BASES.fullmatch(alt):
                outcomes[row] = _NOT_BASES
            else:
                stated[row] = Edit(chrom, pos - 1, ref.strip("-"), alt.strip("-"))
        edits = {}
        for (row, edit), found in zip(stated.items(), self._found(stated), strict=True):
            outcomes[row], edit = self._compare(edit, found, variants.reference[row].upper())
            if outcomes[row] in ("", _SWAPPED):
                edits[row] = edit = _over_repeat(edit, self._genome)
                room = self._genome.lengths[edit.chrom] - edit.start - len(edit.own)
                self._tally[_PADDED] += min(edit.start, room) < self._reach
        self._tally.update(outcomes)
        self._refuse_other_assembly()
        return [_STATUS.get(outcome, "unsupported") for outcome in outcomes], edits

    def finish(self) -> None:
        """Report the counts, once the stream has ended."""
        if self._chromosomes and not any(self._chromosomes.values()):
            self._finder.match(self._chromosomes, path=self._path)
        for what, number in self._tally.items():
            count(number if what else 0, what)

    def _found(self, stated: dict[int, Edit]) -> list[str]:
        """The genome's bases under each variant, as many as its longer allele has."""
        if not stated:
            return []
        chrom, start, *_ = zip(*stated.values(), strict=True)
        ends = [edit.start + max(len(edit.own), len(edit.other)) for edit in stated.values()]
        return self._genome.extract(Intervals.of(chrom, start, ends)).strings()

    def _compare(self, edit: Edit, found: str, reference: str) -> tuple[str, Edit]:
        has_ref, has_alt = found.startswith(edit.own), found.startswith(edit.other)
        # A deletion's shorter allele is only the base before it, which says nothing of the rest.
        if reference == (edit.own or "-"):
            has_alt = has_alt and not has_ref and not edit.own.startswith(edit.other)
        elif reference == (edit.other or "-"):
            has_ref = has_ref and not has_alt and not edit.other.startswith(edit.own)
        elif has_ref and has_alt:
            self._tally[_EITHER] += 1
            has_alt = len(edit.other) > len(edit.own)
        if not (has_ref or has_alt) or not 0 <= edit.start < self._genome.lengths[edit.chrom]:
            return _MISMATCH, edit
        outcome = ""
        if has_alt:
            outcome, edit = _SWAPPED, edit._replace(own=edit.other, other=edit.own)
        if not edit.own:  # Bases in place of a dash go after the position.
            edit = edit._replace(start=edit.start + 1)
        edit = _trimmed(edit)
        return _TOO_LONG if max(len(edit.own), len(edit.other)) > self._longest else outcome, edit

    def _refuse_other_assembly(self) -> None:
        wrong = self._tally[_MISMATCH]
        compared = wrong + self._tally[""] + self._tally[_SWAPPED] + self._tally[_TOO_LONG]
        if wrong >= _FEWEST_MISMATCHES and wrong > _MISMATCH_SHARE * compared:
            assembly = name_assembly(self._genome.lengths)
            raise InputError(
                f"REF mismatches the genome for {wrong:,} of {compared:,} alleles, "
                "so the variants are probably from another assembly",
                path=self._path,
                remedy="Use the genome that they were called on"
                + (f" (this one is {assembly})" if assembly else "")
                + ", and positions counted from 1.",
            )


def _trimmed(edit: Edit) -> Edit:
    """Without the bases that both alleles end in, then without those that they start with."""
    own, other = edit.own, edit.other
    if len(own) == len(other) == 1:
        return edit
    tail = _shared_start(own[::-1], other[::-1])
    own, other = own[: len(own) - tail], other[: len(other) - tail]
    head = _shared_start(own, other)
    return Edit(edit.chrom, edit.start + head, own[head:], other[head:])


def _over_repeat(edit: Edit, genome: Genome) -> Edit:
    """A trimmed insertion or deletion, widened to all the bases along which it could slide.

    Every way to write it then gives the same edit, on either strand.
    """
    if edit.own and edit.other:
        return edit
    unit, end, reach = edit.own or edit.other, edit.start + len(edit.own), _FIRST_REACH
    while True:
        around = decode(genome.fetch(edit.chrom, edit.start - reach, end + reach))
        before, after = around[:reach], around[-reach:]
        left = _shared_start(before[::-1], (before + unit)[::-1])
        right = _shared_start(after, unit + after)
        if max(left, right) < reach:
            head, tail = before[reach - left :], after[:right]
            own, other = head + edit.own + tail, head + edit.other + tail
            return Edit(edit.chrom, edit.start - left, own, other)
        reach *= 4


def _shared_start(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
