"""Models of enhancer-promoter contacts."""
