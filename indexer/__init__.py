"""Text to index: sources, passages, quantities, NEKG, encoders and segments."""
