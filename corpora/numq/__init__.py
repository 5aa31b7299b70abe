"""The five datasets of the NumQ study: seeded documents and queries whose true values are known."""
