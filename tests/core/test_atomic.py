import json

import pytest

from cistrix.core.atomic import MANIFEST, atomic_file, output_folder
from cistrix.core.errors import InputError


def write(path, files, force=False):
    with output_folder(path, force=force) as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)


def contents(folder):
    files = [f for f in folder.rglob("*") if f.is_file() and f.name != MANIFEST]
    return {f.relative_to(folder).as_posix(): f.read_text() for f in files}


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a.tsv").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic_file(tmp_path / "a.tsv") as partial:
        partial.write_text("half")
        raise ZeroDivisionError
    assert contents(tmp_path) == {"a.tsv": "old"}


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with atomic_file(tmp_path / "link") as partial:
        partial.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_a_failed_job_leaves_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), output_folder(tmp_path / "out") as folder:
        (folder / "a").write_text("half")
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_force_replaces_only_what_cistrix_wrote(tmp_path):
    write(tmp_path, {"a": "1", "gone/b": "1", "model/c": "1"})
    (tmp_path / "model/notes").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        write(tmp_path, {"a": "2"})
    write(tmp_path, {"a": "2"}, force=True)
    assert contents(tmp_path) == {"a": "2", "model/notes": "mine"}
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize("name", ["report.html", "report.html/inside"])
def test_force_does_not_overwrite_a_file_of_the_users(tmp_path, name):
    write(tmp_path, {"a": "1"})
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="is in the way"):
        write(tmp_path, {name: "2"}, force=True)
    assert contents(tmp_path) == {"a": "1", "report.html": "mine"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path / "out", {"a": "1"})
    (tmp_path / "thesis").write_text("mine")
    (tmp_path / "out" / MANIFEST).write_text(json.dumps(["a", "../thesis"]))
    write(tmp_path / "out", {"a": "2"}, force=True)
    assert contents(tmp_path) == {"out/a": "2", "thesis": "mine"}
