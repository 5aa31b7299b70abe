"""The back end for an index on an OpenSearch cluster."""
