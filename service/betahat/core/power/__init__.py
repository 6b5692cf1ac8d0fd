"""Power analysis."""
