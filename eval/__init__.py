"""Metrics, baselines, experiments and benchmarks."""
