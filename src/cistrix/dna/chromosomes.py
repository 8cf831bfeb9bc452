"""Reconciles the chromosome names in a user's file with those of a genome."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from cistrix.core import ledger
from cistrix.core.errors import InputError
from cistrix.dna.assemblies import REFSEQ, recognise_assembly
from cistrix.dna.chromosome_keys import MITOCHONDRION, chromosome_key, is_accession
from cistrix.dna.genome import Genome
from cistrix.dna.intervals import Intervals

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = ["x" * (number // 10) + _UNITS[number % 10] for number in range(1, 40)]
_PLINK = {"23": "x", "24": "y", "25": "x", "xy": "x", "par1": "x", "par2": "x", "26": MITOCHONDRION}
"""PLINK's default codes. The pseudo-autosomal regions have X's coordinates."""
_OLD_MITOCHONDRION = 16_571
"""The length of NC_001807, chrM of hg18 and hg19. MT of GRCh37 is NC_012920, of 16,569 bases."""
_PLAIN = re.compile(r"(?:chr)?(?:[0-9]{1,2}[LR]?|[IVX]+|[YWZ])")
_RIGHT_GENOME = "Use the genome that the coordinates refer to."
_ACCESSIONS = (
    " If this is it, give both the same names: only human and mouse chromosomes are known by "
    "their RefSeq accessions."
)


class ChromosomeNames:
    """Finds the genome's name for a chromosome, and gives one notice when spellings differ."""

    def __init__(self, genome: Genome | Collection[str]) -> None:
        lengths = genome.lengths if isinstance(genome, Genome) else dict.fromkeys(genome, 0)
        synonyms = genome.synonyms if isinstance(genome, Genome) else {}
        self._exact = lengths
        self._noticed = False
        self._old_chrm = next(
            (name for name in lengths if _is_chrm(name) and lengths[name] == _OLD_MITOCHONDRION),
            None,
        )
        assembly = recognise_assembly(lengths)
        self._has_two_mitochondria = bool(
            self._old_chrm or (assembly and assembly.ucsc_name in ("hg18", "hg19"))
        )
        listed = {name: REFSEQ[name] for name in lengths if name in REFSEQ}
        self._assemblies = {assembly.name} if assembly else {of for of, _ in listed.values()}
        synonyms = {**{name: chromosome for name, (_, chromosome) in listed.items()}, **synonyms}
        named = {name: name for name in lengths if name != self._old_chrm}
        self._by_key = _by_key(synonyms) | _by_key(named)
        numbers = [int(key) for key in self._by_key if key.isdecimal() and len(key) < 4]
        self._has_plink_codes = max(numbers, default=0) < 23 and "x" in self._by_key
        # Only the unbroken run I, II, III... counts, so a worm's X is not chromosome 10.
        roman = list(takewhile(self._by_key.__contains__, _ROMAN))
        if len(roman) >= 3 and not numbers:
            self._by_key |= {str(at): self._by_key[key] for at, key in enumerate(roman, 1)}
            self._has_plink_codes &= len(roman) < 10

    def find(self, name: str, path: Path | None = None) -> str | None:
        """Return the genome's name for `name`, or None if it has no such chromosome.

        Raises:
            InputError: The name, from the file `path`, is an accession of another assembly.
        """
        if name in self._exact:
            return name
        assembly, chromosome = REFSEQ.get(name, (None, name))
        if assembly and self._assemblies and assembly not in self._assemblies:
            raise InputError(
                f"{name} is chromosome {chromosome} of {assembly}, "
                f"but the genome is {min(self._assemblies)}",
                path=path,
                remedy=_RIGHT_GENOME,
            )
        key = chromosome_key(chromosome)
        coded = self._has_plink_codes and key in _PLINK and key not in self._by_key
        key = _PLINK[key] if coded else key
        found = self._by_key.get(key)
        if key == MITOCHONDRION and self._has_two_mitochondria:
            found = self._same_mitochondrion(name, found)
        if found is not None and coded:
            ledger.notice(f"Chromosome {name} is read as {found}, for which it is PLINK's code.")
        elif found is not None and not self._noticed:
            self._noticed = True
            ledger.notice(
                f"Chromosome names differ in style: {name} is read as {found}, and so on."
            )
        return found

    def _same_mitochondrion(self, name: str, revised: str | None) -> str | None:
        """In hg19 and GRCh37, chrM and MT are two sequences with different coordinates."""
        same, other = (self._old_chrm, revised) if _is_chrm(name) else (revised, self._old_chrm)
        if same is None and other is not None:
            if _is_chrm(name) and _is_chrm(other):
                return other
            reason = "hg19's chrM and GRCh37's MT are different sequences"
            ledger.notice(f"{name} is not read as {other}: {reason}.")
        return same

    def match(self, names: Iterable[str], *, path: Path | None = None) -> dict[str, str]:
        """Map a file's chromosome names to the genome's, leaving out those that it lacks.

        Raises:
            InputError: The two have no name in common.
        """
        distinct = list(dict.fromkeys(names))
        matched = {name: found for name in distinct if (found := self.find(name, path))}
        if not matched:
            accessions = any(map(is_accession, [*distinct, *self._exact]))
            raise InputError(
                f"no chromosome name in common with the genome: the file has {_some(distinct)}; "
                f"the genome has {_some(self._exact)}",
                path=path,
                remedy=_RIGHT_GENOME + _ACCESSIONS * accessions,
            )
        return matched


class RenamedGenome(Genome):
    """A genome that answers to the chromosome names of a user's file, so results keep them."""

    def __init__(self, genome: Genome, names: Iterable[str], *, path: Path | None = None) -> None:
        self._genome = genome
        self._names = ChromosomeNames(genome)
        matched = self._names.match(names, path=path)
        self._user_names = _in_style_of(matched, genome.lengths)
        self._user_names |= {own: name for name, own in reversed(matched.items())}
        self._own = {name: own for own, name in self._user_names.items()}
        self.path = genome.path
        self.lengths = {name: genome.lengths[own] for name, own in self._own.items()}
        self.synonyms = {self._user_names[own]: said for own, said in genome.synonyms.items()}

    def read(self, chrom: str, starts: list[int], ends: list[int]) -> list[bytes]:
        return self._genome.read(self._own[chrom], starts, ends)

    def adopt(self, intervals: Intervals, *, path: Path | None = None) -> Intervals:
        """Name the chromosomes of any file's intervals as `lengths` does."""
        matched = self._names.match(intervals.chrom, path=path)
        return renamed(intervals, {name: self._user_names[own] for name, own in matched.items()})


def renamed(intervals: Intervals, names: Mapping[str, str]) -> Intervals:
    """Give the chromosomes in `names` their new names."""
    old = intervals.chrom.tolist()
    chrom = np.array(list(map(names.get, old, old)), object)
    return replace(intervals, chrom=chrom)


def _in_style_of(matched: Mapping[str, str], lengths: Mapping[str, int]) -> dict[str, str]:
    """All the genome's names; its plain chromosomes with or without chr, as the user's all are."""
    plain = [own for own in lengths if _PLAIN.fullmatch(own)]
    for prefix in ("chr", ""):
        spelled = {own: prefix + own.removeprefix("chr") for own in plain}
        given = [name == spelled[own] for name, own in matched.items() if own in spelled]
        if given and all(given) and len(set(spelled.values())) == len(plain):
            return {own: spelled.get(own, own) for own in lengths}
    return {own: own for own in lengths}


def _is_chrm(name: str) -> bool:
    return name.casefold() in ("chrm", "m")


def _by_key(spellings: Mapping[str, str]) -> dict[str, str | None]:
    """Each name under the key of its spelling; None where two have the same key."""
    names: dict[str, str | None] = {}
    for name, spelling in spellings.items():
        key = chromosome_key(spelling)
        names[key] = None if key in names else name
    return names


def _some(names: Collection[str]) -> str:
    shown = ", ".join(repr(name[:30]) for name in islice(names, 4))
    return shown + (f" and {len(names) - 4:,} more" if len(names) > 4 else "")


def match_names(intervals: Intervals, like: Intervals) -> Intervals:
    """Name the chromosomes of `intervals` as `like` does, where it has them."""
    names = ChromosomeNames(set(like.chrom))
    return renamed(
        intervals, {name: names.find(name) or name for name in dict.fromkeys(intervals.chrom)}
    )
