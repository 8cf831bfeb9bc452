"""Models of which sites are bound, their explanation, and variant effects."""
