"""Reads a text once: its tokens and layout, its quantities, then what each says. Documents and queries share it."""
