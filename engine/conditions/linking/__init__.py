"""Decides which of a document's facts answer a condition or a question. docs/linking.md describes it."""
