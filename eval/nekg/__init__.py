"""The NEKG paper's tables and figures, for its embedding, its baselines and the path-trained form."""
