"""Conditions against facts: which number decides, how it converts, and the verdict."""
