"""Describing and correlating."""
