"""Judges, scores and explains candidates, the same way for every back end."""
