"""Runs each page's `sh` blocks, then its `python` blocks, beside the simulated example."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

from cistrix.cli.app import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def place(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


# bash runs the page, but hands each command to this process, which has loaded the libraries.
HAND_OVER = """
cistrix() { { printf '%s\\0' "$@"; echo; } >&3; read -r status <&4; return "$status"; }
exec 3>&1 4<&0 >&2 </dev/null
"""


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=place)
def test_examples_run(page, example, tmp_path, request, monkeypatch, study_here):
    monkeypatch.chdir(tmp_path)
    Path("example").symlink_to(example)
    if any("CISTRIX_DATA" in code for _, code in blocks(page)):
        monkeypatch.setenv("CISTRIX_DATA", str(request.getfixturevalue("real_data")))
    shell, python = (
        "".join(code for kind, code in blocks(page) if kind == wanted)
        for wanted in ("sh", "python")
    )
    assert not re.search(r"^cistrix .*[|>]", shell, re.M), "Its output would not be redirected."
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["bash", "-euc", HAND_OVER + shell], **pipes) as bash:
        for line in bash.stdout:
            print(main(line.split("\0")[:-1]), file=bash.stdin, flush=True)
    assert bash.returncode == 0
    exec(compile(python, page, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=place)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/reference/generate.py"))["pages"]().items():
        assert (ROOT / "docs/reference" / name).read_text("utf-8") == text, "Run make docs."
