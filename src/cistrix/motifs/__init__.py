"""Motif discovery, matching, families, scanning and enrichment."""
