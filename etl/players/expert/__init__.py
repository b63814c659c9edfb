"""The expert, a CPU player that weighs every legal action in points."""
