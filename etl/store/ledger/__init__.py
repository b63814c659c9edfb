"""The index of which inputs are done and which games are stored."""
