"""Several analyses, written up as one page."""

from pydantic import Field

from betahat_schemas.batch import AnalysesSpec
from betahat_schemas.regression.examples import CARS


class WriteReport(AnalysesSpec[str]):
    """Write up a batch as one HTML page.

    The page has APA tables, text and plots for each analysis and group, and a message for any that
    failed. It holds no script and loads nothing, so it can be mailed, archived or printed. An
    analysis whose `include` has `r_code` gets its script too.
    """

    path = "report"
    example = {
        "data": CARS,
        "title": "Fuel use",
        "analyses": [{"analysis": "regression/linear", "model": "mpg ~ wt"}],
    }

    title: str = Field("Statistical report", max_length=300, description="The page's heading.")
