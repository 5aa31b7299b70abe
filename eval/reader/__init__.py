"""Trains the reader of prose, and fits how it combines with the linker."""
