import base64
import re

import numpy as np
import pytest

from cistrix.dna.motif import Motif
from cistrix.report.charts import chart
from cistrix.report.logo import motif_logo, stacked
from cistrix.report.page import Conclusions, Paragraph, Section, write_report
from cistrix.report.table import HtmlTable
from cistrix.report.wording import format_p

HOSTILE = '<script>alert("é")</script>$\\x$'


def test_text_stays_text(tmp_path):
    with chart(HOSTILE) as drawn:
        drawn.axes.set_title(HOSTILE)
    logo = motif_logo(Motif(HOSTILE, HOSTILE, np.eye(4)))
    table = HtmlTable([HOSTILE], [[HOSTILE]], HOSTILE)
    blocks = [Paragraph(HOSTILE), table, drawn.image, logo]
    write_report(
        tmp_path / "r.html",
        HOSTILE,
        Conclusions(*[[HOSTILE]] * 4),
        [Section(HOSTILE, blocks)],
        HOSTILE,
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    svg = base64.b64decode(re.search(r'base64,([^"]*)', page)[1]).decode()
    assert "<script>alert" not in page + svg
    assert page.count("&lt;script&gt;") == 19
    assert "$\\x$" in svg


def test_letters_stack_from_the_axis_smallest_first():
    letters = stacked(np.array([[0.5, 0.25, -1, 0]]), 2).tolist()
    assert letters == [[1, 0.5, 0, 1, 0.25], [0, 0.5, 0.25, 1, 0.5], [2, 0.5, -1, 1, 1]]


@pytest.mark.parametrize(
    ("log10_p", "text"), [(0, "1"), (-2, "0.01"), (-500.5, "3.2e-501"), (-7.0001, "1.0e-7")]
)
def test_p_values(log10_p, text):
    assert format_p(log10_p) == text
