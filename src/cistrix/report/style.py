"""The colours and fonts of all figures."""

COLOURS = ["#1f63ad", "#e07b00", "#7a8794", "#109648", "#d62839", "#7b4fb5", "#00a0b0", "#8c5a3c"]
BLUE, ORANGE, GREY = COLOURS[:3]
INK, PALE, SHADE = "#1d2733", "#b8c2cc", "#e9eef4"
FONTS = ["Arial", "Liberation Sans", "DejaVu Sans"]
"""Journals ask for the first, the second has its widths, and matplotlib brings the third."""
