"""Games that come without tile ids: from what a log tells to a checked `Game`."""
