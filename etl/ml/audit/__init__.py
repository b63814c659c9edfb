"""The check that no input of a model depends on a hidden tile."""
