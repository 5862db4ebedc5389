"""Technologies, and the estimators that make them from units."""
