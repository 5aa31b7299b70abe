"""A small trained model that says which number of a piece of prose a query is about."""
