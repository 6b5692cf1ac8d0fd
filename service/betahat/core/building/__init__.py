"""Choosing among models and checking them, written once for every family."""
