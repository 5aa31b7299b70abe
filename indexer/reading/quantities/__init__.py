"""Reads numbers and their units out of text."""
