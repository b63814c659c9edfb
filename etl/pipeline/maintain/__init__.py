"""Looking after a dataset: check, repair and upgrade."""
