"""Measures of efficiency and productivity on a DEA technology, each a statement of its program."""
