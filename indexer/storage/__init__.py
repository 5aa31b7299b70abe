"""The embedded index on disk: immutable segments under one manifest."""
