"""The offline pages: the viewer, the review and the game."""
