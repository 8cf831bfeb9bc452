"""Installs the wheel, and the last commit by its git URL, and runs each away from the checkout.

`make wheel-check` runs this file.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_is_whole_and_writes_nothing_into_its_install(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = (path for path in (ROOT / "src/cistrix").rglob("*") if path.is_file())
    sources = {f.relative_to(ROOT / "src").as_posix() for f in files if f.suffix != ".pyc"}
    with zipfile.ZipFile(wheel) as archive:
        assert sources <= set(archive.namelist())
    install_and_run(wheel, tmp_path)


def test_a_git_url_installs_the_same(tmp_path):
    install_and_run(f"git+{ROOT.as_uri()}", tmp_path)


def install_and_run(source, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source]
    subprocess.run(install, check=True)
    installed = set(site.rglob("*"))

    def run(*command):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert run(sys.executable, "-c", "import cistrix; print(cistrix.__file__)").startswith(
        str(site)
    )
    run(site / "bin/cistrix", "run", "--example", "-o", "out")
    assert json.loads((tmp_path / "out/metrics.json").read_text())["auroc"] > 0.85
    assert set(site.rglob("*")) == installed
