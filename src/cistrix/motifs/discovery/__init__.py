"""Motif discovery with MAP-Elites."""
