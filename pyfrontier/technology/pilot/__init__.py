"""The pilot frontier: a smooth surface in logs above the units, whose tangents are the default OCEM's hyperplanes.

Units are placed by their `coordinates`. For inefficiency in the outputs, and again in the inputs, a `surface` is fitted
as a sum of `basis` functions, by expectation `propagation`. The `frontier` weighs the two. docs/ocem.md has the model.

Arrays in this package have a row for each variable or function, and a column for each unit. `amounts` are the data,
never negative, with each variable divided by its geometric mean.
"""
