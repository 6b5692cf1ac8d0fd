"""Checks of a fit's assumptions, each with a verdict and advice."""
