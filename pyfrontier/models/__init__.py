"""The public verbs, each from a formula to a result."""
