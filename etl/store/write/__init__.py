"""Changing a dataset: one writer, which commits whole shards."""
