"""The reports in Chromium: on a desk, on a phone and on paper."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import cistrix
from cistrix.report.page import write_report
from cistrix.report.study import study_conclusions, study_sections
from cistrix.stats.paired import paired_differences

HOSTILE = "<img src=x onerror=alert(1)>'\"" + "W" * 60
CLIPPED = (Path(__file__).parent / "clipped.js").read_text()
A4_PIXELS = 700
REPORTS = ["run", "discover", "explain", "variants", "differential", "pairs", "links", "study"]
REPORTS += ["similarity"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def reports(browser, demo, example, tmp_path_factory):
    """A folder for each kind, most with a long and hostile name in them."""
    out, genome = tmp_path_factory.mktemp("reports"), cistrix.open_genome(example / "genome.fa")
    peaks, few = example / "peaks.narrowPeak", cistrix.WindowOptions(max_peaks=200)
    factor, *others = cistrix.load_motifs(example / "motifs.meme")
    known = [replace(factor, name=HOSTILE), *others]
    shutil.copytree(demo, out / "run", ignore=shutil.ignore_patterns("example"))
    shown = {}
    shown["discover"] = cistrix.discover(
        peaks, genome=genome, windows=few, database=known, compare=known, output=out / "discover"
    )
    bound = cistrix.load_sequences(peaks, genome=genome).strings()
    (out / "long.fa").write_text(
        f">{HOSTILE.replace(' ', '/')}\n{''.join(bound[:3])}\n>b\n{bound[3]}"
    )
    shown["explain"] = cistrix.explain(demo, out / "long.fa", output=out / "explain")
    report = {"output": out / "table.tsv", "report_output": out / "variants/report.html"}
    cistrix.write_variants(demo, example / "variants.vcf", genome=genome, **report)
    report["report_output"] = out / "links/report.html"
    cistrix.write_candidate_pairs(peaks, genes=example / "genes.bed", gene="chr1_gene3", **report)
    shown["differential"] = cistrix.differential(
        pd.read_table(example / "counts.tsv").rename(columns={"treated_1": HOSTILE}),
        genome=genome,
        database=known,
        options=cistrix.DifferentialOptions(de_novo=False),
        output=out / "differential",
    )
    narrow = cistrix.PairOptions(first_window=400, second_window=400, max_motifs=0)
    folds = cistrix.FoldOptions(folds=2)
    shown["pairs"] = cistrix.evaluate_pairs(
        example / "loops.tsv", genome=genome, options=narrow, folding=folds, output=out / "pairs"
    )
    cistrix.similarity_statistics(bound[:20], output=out / "similarity")
    methods = [HOSTILE, *(f"method_{n}" for n in range(11))]
    results = pd.DataFrame(
        {
            "data": f"set_{d}",
            "method": name,
            "share": 1.0,
            "seed": 0,
            "auroc": 0.6 + (d * m % 7) / 50,
        }
        for d in range(20)
        for m, name in enumerate(methods)
    )
    failures = pd.DataFrame({"data": ["set_9"], "cause": [HOSTILE]})
    tables = results, paired_differences(results, dict.fromkeys(methods, methods[1])), failures
    write_report(
        out / "study/report.html", HOSTILE, study_conclusions(*tables), study_sections(*tables)
    )
    shown["study"] = cistrix.StudyResult(*tables, ran=0)
    (out / "notebook").mkdir()
    outputs = "".join(result._repr_html_() for result in shown.values())
    (out / "notebook/report.html").write_text(
        f'<meta charset="utf-8"><h2>Own</h2>{outputs}', "utf-8"
    )
    return out


@pytest.fixture
def opened(browser, reports):
    """Opens a report, which must raise no error or dialog and ask for nothing else."""
    page, faults, requests = browser.new_page(viewport={"width": 1200, "height": 900}), [], []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, faults.append)
    page.on("request", lambda request: requests.append(request.url))

    def open_report(name):
        page.goto((reports / name / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert not faults
    assert all(url.startswith("data:") or url.endswith("/report.html") for url in requests)


@pytest.mark.parametrize("name", REPORTS)
def test_conclusions_come_first_and_nothing_is_clipped(opened, name):
    page = opened(name)
    assert page.locator("main > section").first.inner_text().startswith("What was found")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert not page.locator("main :is(img, svg[role]):not(.drawing > *)").count()
    for width in (1200, 800, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(CLIPPED) == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_PIXELS, "height": 900})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(CLIPPED) == []
    assert page.locator("td:not(:empty):visible").count() == page.locator("td:not(:empty)").count()


@pytest.mark.parametrize(
    "style", ["table { width: 900px }", ".table { overflow: auto; height: 9px }"]
)
def test_clipping_would_be_noticed(opened, style):
    page = opened("similarity")
    page.set_viewport_size({"width": 390, "height": 900})
    page.add_style_tag(content=style)
    assert page.evaluate(CLIPPED)


def test_results_show_themselves_and_leave_the_notebooks_styles_alone(opened):
    page = opened("notebook")
    assert page.get_by_role("heading", name="What was found").count() == 5
    borders = page.locator("h2").evaluate_all(
        "all => all.map(h => getComputedStyle(h).borderBottomWidth)"
    )
    assert borders[0] == "0px" and "1px" in borders


def test_tables_hold_all_rows_and_can_be_searched_and_sorted(opened, demo):
    known, page = pd.read_table(demo / "enrichment.tsv"), opened("run")
    table = page.locator("section", has=page.get_by_role("heading", name="Known motifs"))
    names = table.locator("tbody tr:visible b")
    assert names.count() < len(known)
    last = max(known.factors[names.count() :], key=len).split(",")[-1]
    table.get_by_role("searchbox").fill(last.lower())
    holders = known[known.factors.str.contains(last)].family_name
    assert set(holders) <= set(names.all_inner_texts()) and names.count() < len(known)
    assert last in table.locator("tbody").inner_text()
    table.get_by_role("searchbox").fill("")
    table.get_by_role("button", name="Show all").click()
    assert names.all_inner_texts() == known.family_name.tolist()
    for ascending in (True, False):
        table.get_by_title("Sort by Adjusted").click()
        p_values = known.set_index("family_name").log10_p_value[names.all_inner_texts()].tolist()
        assert p_values == sorted(p_values, reverse=not ascending)


def save(page, drawing, kind):
    with page.expect_download() as download:
        drawing.get_by_role("button", name=kind).click()
    return download.value


def test_figures_and_matrices_can_be_saved(opened, reports):
    page = opened("discover")
    logo = page.locator("td .drawing").first
    svg = save(page, logo, "SVG")
    assert svg.suggested_filename.startswith("img_src_x")
    root = ElementTree.parse(svg.path()).getroot()
    assert {"bits", "2", "5"} <= {text.text for text in root.findall(".//{*}text")}
    assert not root.findall(".//{*}use") and len(root.findall(".//{*}path")) > 20
    [saved], written = (
        cistrix.load_motifs(file)
        for file in (save(page, logo, "Matrix").path(), reports / "discover/motifs.meme")
    )
    np.testing.assert_array_equal(saved.probabilities, written[0].probabilities)
    colours = {rgb for _, rgb in Image.open(save(page, logo, "PNG").path()).getcolors(10**6)}
    assert (214, 40, 57, 255) in colours
    chart = opened("similarity").locator(".drawing").first
    assert ">Similarity</text>" in save(page, chart, "SVG").path().read_text()
    assert Image.open(save(page, chart, "PNG").path()).width > 1000


def test_the_archive_can_be_pinned_walked_and_picked_from(opened, reports):
    page, run = opened("discover"), cistrix.load_archive(reports / "discover")[0]
    panel, cells = page.locator(".elite"), page.locator(".cell:visible")

    def shown():
        return [f"{value:.3f}" for value in run.fitness].index(
            panel.locator("td").nth(3).inner_text()
        )

    taken = {tuple(cell): at for at, cell in enumerate(run.cells.tolist())}
    lower, upper = next(
        (at, taken[x, y + 1]) for (x, y), at in taken.items() if (x, y + 1) in taken
    )
    cells.nth(lower).hover()
    page.keyboard.press("ArrowUp")
    assert shown() == upper
    cells.nth(5).click()
    cells.nth(9).hover()
    assert shown() == 5 and "Pinned" in panel.inner_text()
    [elite] = cistrix.load_motifs(save(page, panel, "Matrix").path())
    np.testing.assert_allclose(elite.probabilities, run.probabilities[5], atol=0.01)
    tallest = panel.locator("use").evaluate_all(
        "all => Math.max(...all.map(u => -u.transform.baseVal[0].matrix.d))"
    )
    bits = (run.probabilities[5] * run.motif(5).information()[:, None]).max()
    assert 100 * tallest / 40 == pytest.approx(bits, abs=0.06)
    page.keyboard.press("Escape")
    cells.nth(9).hover(position={"x": 2, "y": 2})
    assert shown() == 9
    page.locator(".legend button").first.click()
    assert page.locator(".cell:not(.other):visible").count() == (run.family == 1).sum() < len(run)
    assert "1. <img" in panel.inner_text().lower() and not page.locator("img").count()
    page.get_by_role("button", name="round 2").click()
    assert cells.count() == len(cistrix.load_archive(reports / "discover")[1])
