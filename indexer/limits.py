"""Limits on input, all far above real use. docs/limits.md lists them."""

MAX_DOCUMENT_CHARACTERS = 20_000_000
MAX_ID_CHARACTERS = 500
MAX_NESTING = 32
MAX_QUERY_CHARACTERS = 4_000
MAX_CONDITIONS = 64
MAX_DEPTH = 100_000  # k + offset
