"""Recognises a genome assembly, and so its species, from the lengths of its chromosomes."""

from collections.abc import Mapping
from typing import NamedTuple

from cistrix.dna.chromosome_keys import chromosome_key, is_accession


class Species(NamedTuple):
    """JASPAR's collection for a species, and those of the known repeats that it has."""

    collection: str
    repeats: tuple[str, ...] = ()


class Assembly(NamedTuple):
    """``lengths`` holds a few chromosomes, by their ``chromosome_key``."""

    name: str
    species: Species
    lengths: Mapping[str, int]

    @property
    def ucsc_name(self) -> str | None:
        """Such as hg38, if UCSC has the assembly."""
        return self.name.partition("(")[2].rstrip(")") or None


_HUMAN, _RODENT = Species("vertebrates", ("Alu", "L1")), Species("vertebrates", ("B1", "L1"))
_FISH, _FLY, _WORM = Species("vertebrates"), Species("insects"), Species("nematodes")
_YEAST, _PLANT = Species("fungi"), Species("plants")
_ASSEMBLIES = (
    Assembly("NCBI36 (hg18)", _HUMAN, {"1": 247_249_719, "20": 62_435_964}),
    Assembly(
        "GRCh37 (hg19)",
        _HUMAN,
        {"1": 249_250_621, "20": 63_025_520, "21": 48_129_895, "22": 51_304_566, "x": 155_270_560},
    ),
    Assembly(
        "GRCh38 (hg38)",
        _HUMAN,
        {"1": 248_956_422, "20": 64_444_167, "21": 46_709_983, "22": 50_818_468, "x": 156_040_895},
    ),
    Assembly("T2T-CHM13 (hs1)", _HUMAN, {"1": 248_387_328, "20": 66_210_255}),
    Assembly("NCBI37 (mm9)", _RODENT, {"1": 197_195_432, "19": 61_342_430}),
    Assembly("GRCm38 (mm10)", _RODENT, {"1": 195_471_971, "19": 61_431_566}),
    Assembly("GRCm39 (mm39)", _RODENT, {"1": 195_154_279, "19": 61_420_004}),
    Assembly("Rnor_6.0 (rn6)", _RODENT, {"1": 282_763_074}),
    Assembly("mRatBN7.2 (rn7)", _RODENT, {"1": 260_522_016}),
    Assembly("GRCz11 (danRer11)", _FISH, {"1": 59_578_282}),
    Assembly("BDGP5 (dm3)", _FLY, {"2l": 23_011_544}),
    Assembly("BDGP6 (dm6)", _FLY, {"2l": 23_513_712}),
    Assembly("WS220 (ce10)", _WORM, {"i": 15_072_423}),
    Assembly("WBcel235 (ce11)", _WORM, {"i": 15_072_434}),
    Assembly("R64 (sacCer3)", _YEAST, {"i": 230_218, "iv": 1_531_933}),
    Assembly("TAIR10", _PLANT, {"1": 30_427_671}),
)

_GRCH37 = (10, 11, 11, 11, 9, 11, 13, 10, 11, 10, 9, 11, 10, 8, 9, 9, 10, 9, 9, 10, 8, 10, 10, 9)
_GRCM38 = (6, 7, *[6] * 17, 7, 7)
"""The version of each chromosome's accession, with X and Y last. The next assembly adds one."""

REFSEQ = {
    f"NC_{first + at:06}.{version + later}": (assembly, str(chromosome))
    for first, versions, assemblies in (
        (1, _GRCH37, ("GRCh37 (hg19)", "GRCh38 (hg38)")),
        (67, _GRCM38, ("GRCm38 (mm10)", "GRCm39 (mm39)")),
    )
    for later, assembly in enumerate(assemblies)
    for at, version in enumerate(versions)
    for chromosome in [(*range(1, len(versions) - 1), "X", "Y")[at]]
}
"""The assembly and the chromosome that an accession such as NC_000020.10 stands for."""

UCSC_NAMES = tuple(known.ucsc_name for known in _ASSEMBLIES if known.ucsc_name)


def recognise_assembly(lengths: Mapping[str, int]) -> Assembly | None:
    """Return the assembly that has a chromosome of exactly such a name and length, if just one.

    For a sequence that is named by its accession, the length alone decides.
    """
    present = {
        (None if is_accession(name) else chromosome_key(name), length)
        for name, length in lengths.items()
    }
    fitting = [
        known
        for known in _ASSEMBLIES
        if any({(key, size), (None, size)} & present for key, size in known.lengths.items())
    ]
    return fitting[0] if len(fitting) == 1 else None


def name_assembly(lengths: Mapping[str, int]) -> str | None:
    """Return the name of the assembly, if it is recognised."""
    assembly = recognise_assembly(lengths)
    return None if assembly is None else assembly.name
