"""A stateless REST service for regression and the statistics around it."""

from importlib.metadata import version

__version__ = version("betahat")
