"""The back end for an index in a local folder."""
