"""Speed benchmarks, each beside its peer."""
