"""A dataset's decisions, as batches and episodes."""
