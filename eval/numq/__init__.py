"""The NumQ study's three experiments, from measuring to the report."""
