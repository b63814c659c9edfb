"""Reading a dataset: tables, `where` and SQL."""
