"""Paths, object stores and locks."""
