"""What a document is, settled when it is indexed: its subject, the thing that it offers, its names and its denials."""
