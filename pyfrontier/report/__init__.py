"""Summaries and plots, made from plain tables. Nothing here knows a model."""

from pyfrontier.report.names import apart_from, beside
from pyfrontier.report.pages import Report
from pyfrontier.report.result import Result
from pyfrontier.report.summary import Summary, quartiles

__all__ = ["Report", "Result", "Summary", "apart_from", "beside", "quartiles"]
