"""A module for each area, with its `JOBS`."""
