import pytest

from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.dna.assemblies import name_assembly
from cistrix.dna.chromosome_keys import described_chromosome
from cistrix.dna.chromosomes import ChromosomeNames, RenamedGenome
from cistrix.dna.genome import Genome
from cistrix.io.genomes.reader import open_genome

WORM = ["I", "II", "III", "IV", "V", "X"]


@pytest.mark.parametrize(
    ("genome", "name", "expected"),
    [
        (["1", "X"], "chr1", "1"),
        (["chr1", "chrX"], "x", "chrX"),
        (["chr1"], "CHR1", "chr1"),
        (["MT"], "chrM", "MT"),
        (["chrM"], "MT", "chrM"),
        (["Mito"], "chrM", "Mito"),
        (["1", "chr1"], "chr1", "chr1"),
        (["1", "chr1"], "Chr1", None),
        (WORM, "chr4", "IV"),
        (["chrI", "chrII", "chrIII"], "2", "chrII"),
        (WORM, "chr10", None),
        (["I", "II", "X"], "1", None),
        ([*WORM, "7"], "1", None),
        (["1", "2", "10"], "X", None),
        (["Chr01", "Chr10"], "1", "Chr01"),
        (["chr1", "chr10"], "Chr010", "chr10"),
        (["chr00", "chr01"], "0", "chr00"),
        (["CHROMOSOME_I", "CHROMOSOME_II", "CHROMOSOME_III"], "chr2", "CHROMOSOME_II"),
        (["CHROMOSOME_MtDNA"], "chrM", "CHROMOSOME_MtDNA"),
        (["chrM"], "MtDNA", "chrM"),
        (["20", "X"], "23", "X"),
        (["chr22", "chrX", "chrY"], "24", "chrY"),
        (["chr22", "chrX"], "25", "chrX"),
        (["22", "X", "MT"], "26", "MT"),
        (["23", "X"], "chr23", "23"),
        (["29", "X"], "23", None),
        (["22", "MT"], "26", None),
        (["chr20", "chrX"], "NC_000020.10", "chr20"),
        (["5", "X", "Y"], "NC_000024.10", "Y"),
        (["2", "19"], "NC_000068.8", "2"),
        (["NC_000020.10", "NC_000023.10"], "chrX", "NC_000023.10"),
        (["NC_000085.6", "NC_000086.7"], "19", "NC_000085.6"),
    ],
)
def test_which_names_mean_the_same_chromosome(genome, name, expected):
    assert ChromosomeNames(genome).find(name) == expected


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ({"20": 63_025_520, "X": 70_000_000}, "GRCh37 (hg19)"),
        ({"chr1": 248_956_422}, "GRCh38 (hg38)"),
        ({"NC_000001.11": 248_956_422}, "GRCh38 (hg38)"),
        ({"chr2": 248_956_422}, None),
        ({"chr1": 248_956_422, "chr20": 63_025_520}, None),
    ],
)
def test_an_assembly_is_named_only_when_the_lengths_leave_no_doubt(lengths, expected):
    assert name_assembly(lengths) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("CM000663.2 Homo sapiens chromosome 1, GRCh38 reference primary assembly", "1"),
        ("NC_001136.10 Saccharomyces cerevisiae S288C chromosome IV, complete sequence", "IV"),
        ("NT_033779.5 Drosophila melanogaster chromosome 2L\r\n", "2L"),
        ("NC_003070.9 Arabidopsis thaliana chromosome 1 sequence", "1"),
        ("LR000001.1 Some fish genome assembly, chromosome: 7", "7"),
        ("NW_012132914.1 Homo sapiens chromosome 1 genomic patch of type FIX, GRCh38.p14", None),
        ("1 dna:chromosome chromosome:GRCh38:1:1:248956422:1 REF", None),
    ],
)
def test_the_chromosome_in_a_description(header, expected):
    assert described_chromosome(header) == expected


class Lengths(Genome):
    def __init__(self, **lengths):
        self.lengths = lengths

    def read(self, chrom, starts, ends):
        raise NotImplementedError


HG19, HG38 = {"chr20": 63_025_520}, {"chr20": 64_444_167}


@pytest.mark.parametrize(
    ("lengths", "name", "expected"),
    [
        ({"chrM": 16_571}, "MT", None),
        ({"chrM": 16_571, "chrX": 9}, "26", None),
        ({"chrM": 16_571}, "M", "chrM"),
        ({"chrM": 16_571, "chrMT": 16_569}, "MT", "chrMT"),
        ({**HG19, "MT": 16_569}, "chrM", None),
        ({**HG19, "MT": 16_569}, "chrMT", "MT"),
        ({**HG19, "chrM": 16_569}, "MT", "chrM"),
        ({**HG38, "MT": 16_569}, "chrM", "MT"),
        ({**HG38, "chrM": 16_569}, "MT", "chrM"),
    ],
)
def test_the_two_human_mitochondria_are_kept_apart(lengths, name, expected):
    with recording() as ledger:
        assert ChromosomeNames(Lengths(**lengths)).find(name) == expected
    assert ("different sequences" in ledger.notices[0]) == (expected is None)


@pytest.mark.parametrize(
    ("lengths", "name", "message"),
    [
        (HG38, "NC_000020.10", "chromosome 20 of GRCh37 .*genome is GRCh38"),
        ({"NC_000005.9": 1}, "NC_000005.10", "chromosome 5 of GRCh38 .*genome is GRCh37"),
        ({"chrI": 230_218}, "NC_001133.9", "give both the same names"),
    ],
)
def test_an_accession_that_is_not_matched_is_explained(lengths, name, message):
    with pytest.raises(InputError, match=message):
        ChromosomeNames(Lengths(**lengths)).match([name])


@pytest.mark.parametrize(
    ("own", "given", "expected"),
    [
        ("1 2 X MT GL000192.1", "chr1", "chr1 chr2 chrX MT GL000192.1"),
        ("chr1 chr2 chrUn_x", "2", "1 2 chrUn_x"),
        ("chr1 chr2 chr3", "chr1 2", "chr1 2 chr3"),
        ("1 chr1 2", "chr2", "1 chr1 chr2"),
    ],
)
def test_chromosomes_that_a_file_lacks_take_its_style(saved, own, given, expected):
    genome = open_genome(saved("".join(f">{name}\nACGT\n" for name in own.split())))
    assert list(RenamedGenome(genome, given.split()).lengths) == expected.split()
