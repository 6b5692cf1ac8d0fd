"""What a fitted model can say without its data."""
