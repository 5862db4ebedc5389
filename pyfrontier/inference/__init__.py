"""Bootstraps, tests and the second stage."""
