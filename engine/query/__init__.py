"""Reads a query into a plan."""
