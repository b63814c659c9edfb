"""A policy as a player at a table that speaks mjai."""
