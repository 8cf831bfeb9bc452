"""The training loop and the filter-bank layer."""
