"""Files that hold records: CSV, JSON and Parquet, and the reading of any rows of cells."""
