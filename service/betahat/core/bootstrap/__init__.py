"""Resampling, and the intervals that follow from it."""
