"""Occupancy: which of a motif's sites in a genome are bound."""
