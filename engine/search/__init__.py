"""From a plan and its sets of documents to hits: order, pages, counts and citations."""
