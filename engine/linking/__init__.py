"""Decides which of an index's attribute phrases answer a condition."""
