"""Holding a policy against what people chose."""
