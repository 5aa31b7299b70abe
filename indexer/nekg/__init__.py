"""NEKG: number embeddings trained on an isLessThan graph."""
