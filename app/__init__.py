"""A search engine that understands the numbers in plain text."""
