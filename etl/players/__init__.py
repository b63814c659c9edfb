"""The CPU players, and what they weigh: discards, value and danger."""
