"""Turns passages and queries into dense vectors."""
