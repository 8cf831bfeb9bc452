"""From ChIP-seq peaks to motifs, binding models and enhancer-promoter contacts."""
