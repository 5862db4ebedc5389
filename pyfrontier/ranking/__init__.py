"""Ranking variables: one backward elimination, and one small module for each measure of importance."""
