"""Resampling and the statistics that rest on it, on arrays."""
