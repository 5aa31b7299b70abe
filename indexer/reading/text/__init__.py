"""Takes markup and layout out of a text, once, and keeps offsets back to the source."""
