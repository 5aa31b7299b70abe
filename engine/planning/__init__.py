"""Fits a plan to an index: its kinds, units, attributes and fields."""
