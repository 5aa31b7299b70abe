"""A plan's words against an index: their spellings, their roles, and the documents that account for each."""
