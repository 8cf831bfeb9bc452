import numpy as np
import pytest

from cistrix.io import genome_fasta


@pytest.fixture(autouse=True)
def genome_cache(tmp_path, monkeypatch):
    """An empty cache of genomes, in place of the user's."""
    folder = tmp_path / "cache"
    folder.mkdir()
    monkeypatch.setattr(genome_fasta, "cache_dir", lambda name: folder)
    return folder


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes exactly as given, under a name that says nothing of the format."""

    def save(content, name="input"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def chromosomes():
    rng = np.random.default_rng(0)
    lengths = {"chr1": 30_000, "chr2": 20_000, "chrM": 2_000}
    return {name: "".join(rng.choice(list("ACGT"), size)) for name, size in lengths.items()}


@pytest.fixture
def genome(saved, chromosomes):
    return saved("".join(f">{name}\n{text}\n" for name, text in chromosomes.items()), "genome")
