"""Frontiers that allow for noise, on arrays: the stochastic frontier's likelihood, and convex regression."""
