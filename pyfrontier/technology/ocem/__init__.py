"""OCEM: a one-class support vector machine as a production frontier (Moragues, Aparicio and Esteve 2023).

The paper's method takes its `hyperplanes` from DEA and chooses mu and nu by `tuning`. The default, `anchored`, takes
them as `tangents` of a smooth `pilot` frontier. docs/ocem.md states both.
"""
