"""Results as text, plots, R code and reports."""
