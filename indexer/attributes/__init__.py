"""Binds each quantity to the words that say what it measures."""
