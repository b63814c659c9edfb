"""New games for a model to play: the environment and the arena."""
