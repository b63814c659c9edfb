"""One file of one table: Parquet or CSV, and its checksums."""
