"""The plots that a reply can carry."""

from betahat_schemas.base import Block


class Plots(Block):
    """Complete Vega-Lite specs, with their data inline."""
