"""Contrastive pre-training of the published network's encoder."""
