"""Calibrated intervals: plausible true frontiers, drawn from a Bayesian model of the frontier and of inefficiency."""
