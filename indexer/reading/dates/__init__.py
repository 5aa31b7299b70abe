"""Dates and periods: how they are written, by which calendar, and which quantities they date."""
