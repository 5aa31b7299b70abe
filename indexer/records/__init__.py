"""A record's fields: their names and roles, their values for `where`, and their columns as facts."""
