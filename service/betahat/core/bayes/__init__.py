"""Posteriors and Bayes factors, by quadrature on the log scale."""
