"""What one seat may see, and how that is encoded for a model."""
