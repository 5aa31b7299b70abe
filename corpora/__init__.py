"""The study's datasets, BEIR folders and the demo corpus."""
