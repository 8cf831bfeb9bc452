"""Sequences, motifs, intervals, genomes, shuffles, backgrounds and edits."""
