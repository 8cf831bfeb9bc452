from contextlib import closing

import numpy as np
import pytest

from cistrix.core.errors import InputError
from cistrix.core.ledger import recording
from cistrix.io.motifs import jaspar
from cistrix.io.motifs.reader import load_motifs


def test_the_vertebrate_collection_has_the_published_counts():
    motifs = {motif.id: motif for motif in load_motifs("jaspar")}
    assert len(motifs) == 1019
    arnt = motifs["MA0004.1"]
    assert (arnt.name, arnt.consensus, arnt.sites) == ("Arnt", "CACGTG", 20)
    np.testing.assert_allclose(arnt.probabilities[:2] * 20, [[4, 16, 0, 0], [19, 0, 1, 0]])


def test_groups_are_chosen_by_name():
    assert "REB1" in {motif.name for motif in load_motifs("JASPAR:Fungi")}
    with pytest.raises(InputError, match=r"(?s)'yeast'.*fungi"):
        load_motifs("jaspar:yeast")


def test_the_cache_is_used_and_mended(tmp_path, monkeypatch):
    monkeypatch.setenv("CISTRIX_CACHE", str(tmp_path))
    load = jaspar._collection.__wrapped__
    (fetched,) = load("diatoms")
    (cached,) = (tmp_path / "jaspar").iterdir()
    whole = cached.read_bytes()
    cached.write_bytes(whole[:20])
    load("diatoms")
    assert cached.read_bytes() == whole
    monkeypatch.delattr(jaspar, "_select")
    np.testing.assert_array_equal(load("diatoms")[0].probabilities, fetched.probabilities)


@pytest.mark.parametrize(
    ("choice", "ids"),
    [
        ("hnf4a", ["MA0114.5", "MA1494.2"]),
        ("MA0114.5", ["MA0114.5"]),
        ("MA0114", ["MA0114.5"]),
        ("MA0114.3", ["MA0114.3"]),
        ("GATA1::TAL1, Arnt", ["MA0140.3", "MA0004.1"]),
        ("REB1", ["MA0363.3"]),
        ("insects:CTCF", ["MA0531.2"]),
    ],
)
def test_motifs_are_chosen_by_name_or_id(choice, ids):
    assert [motif.id for motif in load_motifs(f"jaspar:{choice}")] == ids


def test_a_name_means_the_vertebrate_factor_and_a_wrong_one_gets_advice():
    assert "MA0531.2" not in [motif.id for motif in load_motifs("jaspar:CTCF")]
    with recording() as ledger:
        load_motifs("jaspar:HNF4")  # The fly's
    assert "of another group" in ledger.notices[0]
    with pytest.raises(InputError, match=r"(?s)'CEBP'.*nearest are .*CEBPA"):
        load_motifs("jaspar:CEBP")
    with pytest.raises(InputError, match="no motif is called"):
        load_motifs("jaspar:MA0114.99")


@pytest.mark.parametrize("group", ["fungi", "nematodes"])
def test_the_query_gives_what_pyjaspar_reads(group):
    from pyjaspar import jaspardb

    from cistrix.io.motifs import jaspar

    with closing((database := jaspardb(release=jaspar.RELEASE)).conn):
        found = database.fetch_motifs(collection="CORE", tax_group=group)
    rows = [(m.matrix_id, m.name, [m.counts[b] for b in "ACGT"], m.data_type or "") for m in found]
    assert jaspar._select(jaspar._LATEST_OF, group) == sorted(rows)
