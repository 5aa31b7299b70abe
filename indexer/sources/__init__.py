"""Turns users' files and records into documents."""
