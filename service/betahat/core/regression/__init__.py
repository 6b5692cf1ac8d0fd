"""What every regression shares, whatever its family."""
