"""Limits on input, all far above real use. docs/limits.md lists them."""

MAX_DOCUMENT_CHARACTERS = 20_000_000
MAX_ID_CHARACTERS = 500
MAX_NESTING = 32
MAX_QUERY_CHARACTERS = 4_000
MAX_CONDITIONS = 64
MAX_DEPTH = 100_000  # k + offset
MAX_FIELDS = 100_000  # values in one record, nested ones included
MAX_RECORD_CHARACTERS = 128_000_000  # as written in a file, where markup and escapes take more room than the text
MAX_EXPANSION = 500  # decompressed size over compressed size
EXPANSION_ALLOWANCE_BYTES = 64_000_000  # below this, any ratio is accepted
