"""Several regressions in one table, as a journal prints them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyfrontier.core.checks import check_count
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import OptionError
from pyfrontier.inference.calibrated.given_setting import OTHER_SIDE
from pyfrontier.report import Result, Summary, plots
from pyfrontier.report.tables import JOURNAL, JournalLayout
from pyfrontier.results.comparison import Comparison
from pyfrontier.results.regression import Regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DECIMALS = 7  # a number that needs more is written with an exponent


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTable(Result):
    """What `compare` makes of regressions: a column for each, with standard errors, stars and N."""

    _fits: dict[str, Regression]
    _compare_scores: Callable[[], Comparison]  # put off, as the models may label their units differently
    _digits: int = 3
    _stars: tuple[float, ...] = (0.1, 0.05, 0.01)

    _main_table = "regressions"
    _other_tables = ("coefficients", "agreement")

    @property
    def coefficients(self) -> pd.DataFrame:
        """The numbers behind the table, unrounded, with a row for each model and term."""
        return pd.concat({label: fit._coefficient_table() for label, fit in self._fits.items()}, names=["model"])

    @property
    def scores(self) -> Comparison:
        """The comparison of the models' efficiency scores."""
        return self._compare_scores()

    @property
    def agreement(self) -> pd.DataFrame:
        """Spearman's rank correlation between the models' efficiency scores."""
        return self.scores.agreement

    @property
    def best_of(self) -> pd.Series:
        """Each unit's most favourable efficiency score."""
        return self.scores.best_of

    @property
    def mean_of(self) -> pd.Series:
        """The mean of each unit's efficiency scores."""
        return self.scores.mean_of

    @entry_point
    def formatted(self, digits: int = 3, stars: Sequence[float] = (0.1, 0.05, 0.01)) -> "RegressionTable":
        """The same table in another journal's style.

        Parameters
        ----------
        digits : int
            Decimals. A row gets more if it needs them to show its standard errors.
        stars : sequence of float
            Up to three p-values, each of which earns a star. An empty list gives none.

        Returns
        -------
        RegressionTable

        Examples
        --------
        >>> rice = pf.load("rice")
        >>> table = pf.compare(pf.sfa("PROD ~ AREA", rice), pf.sfa("PROD ~ AREA + LABOR", rice))
        >>> table.formatted(digits=2, stars=[0.05]).to_frame().loc["log(LABOR)"].tolist()
        ['', '0.50*']
        """
        check_count("digits", digits, least=0)
        limits = list(stars) if isinstance(stars, list | tuple) else [None]
        if len(limits) > 3 or not all(isinstance(limit, float) and 0 < limit < 1 for limit in limits):
            raise OptionError(f"stars must list up to three p-values, such as [0.05, 0.01, 0.001], not {stars!r}.")
        return replace(self, _digits=digits, _stars=tuple(sorted(set(stars), reverse=True)))

    def to_frame(self) -> pd.DataFrame:
        """The table as text: each coefficient with its stars, and its standard error below it in parentheses."""
        tables = [fit._coefficient_table() for fit in self._fits.values()]
        rows: list[tuple[str, list[str]]] = []
        for term in _merged(table.index for table in tables):
            numbers = pd.DataFrame([table.reindex([term]).iloc[0] for table in tables])
            coefficients, errors = self._cells(numbers)
            rows += [(term, coefficients), ("", errors)]
        closing = self._closing_rows()
        labels, cells = zip(*rows, *closing, strict=True)
        frame = pd.DataFrame(list(cells), pd.Index(labels, name="term"), list(self._fits))
        frame.attrs[JOURNAL] = JournalLayout(len(closing), self._legend())
        return frame

    def summary(self) -> Summary:
        facts = {label: fit.call for label, fit in self._fits.items()}
        return Summary("Regressions side by side", facts, {"Regressions": self.to_frame()})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each term's coefficient under each model, with its interval."""
        table = self.coefficients
        terms = _merged(fit.params.index for fit in self._fits.values())
        shown = [term for term in terms if term != "Intercept"] or terms
        rows = [(model, term) for term in shown for model in self._fits if (model, term) in table.index]
        table = table.loc[rows].set_axis([f"{term}: {model}" for model, term in rows])
        centre = table["coef"].rename("coefficient")
        ax = plots.intervals(centre, table["low"], table["high"], "Coefficients, with 95% intervals", ax)
        ax.axvline(0, color="black", linestyle="--")
        return ax

    def _sheets(self) -> tuple[dict[str, pd.DataFrame], Summary]:
        tables, summary = super()._sheets()
        return tables, replace(summary, notes=self._legend())

    def _cells(self, numbers: pd.DataFrame) -> tuple[list[str], list[str]]:
        """One term's two rows. A model that lacks the term, or its standard error, leaves a blank."""
        errors = numbers["se"][(numbers["se"] > 0) & np.isfinite(numbers["se"])]
        decimals = max(self._digits, -math.floor(math.log10(errors.min()))) if len(errors) else self._digits
        form = f"z,.{decimals}f" if decimals <= max(MOST_DECIMALS, self._digits) else ".2e"
        stars = ["*" * sum(pvalue < limit for limit in self._stars) for pvalue in numbers["pvalue"]]
        pairs = zip(numbers["coef"], stars, strict=True)
        return (
            ["" if np.isnan(coef) else f"{coef:{form}}{star}" for coef, star in pairs],
            ["" if np.isnan(error) else f"({error:{form}})" for error in numbers["se"]],
        )

    def _closing_rows(self) -> list[tuple[str, list[str]]]:
        fits = self._fits.values()
        rows = [("N", [f"{fit.nobs:,}" for fit in fits])]
        if any(fit.llf is not None for fit in fits):
            rows.append(("Log likelihood", ["" if fit.llf is None else f"{fit.llf:,.2f}" for fit in fits]))
        return rows

    def _legend(self) -> tuple[str, ...]:
        models: dict[str, list[str]] = {}
        for label, fit in self._fits.items():
            models.setdefault(fit.model.endog_names, []).append(label)
        lines = [f"Response of {', '.join(labels)}: {name}." for name, labels in models.items()]
        if len(models) == 1:
            lines = [f"Response: {name}." for name in models]
        if two_cases := [label for label, fit in self._fits.items() if OTHER_SIDE in fit._notes]:
            lines.append(f"Stars of {', '.join(two_cases)} also allow for a technology that goes on past the sample.")
        stars = ", ".join(f"{'*' * count} p < {limit:g}" for count, limit in enumerate(self._stars, 1))
        return (*lines, f"Standard errors in parentheses. {stars}".strip())


def _merged(lists: Iterable[Iterable[str]]) -> list[str]:
    """All the terms. A new one goes before the next that is known, so that a model's last terms stay last."""
    merged: list[str] = []
    for terms in lists:
        place = len(merged)
        for term in reversed(list(terms)):
            if term in merged:
                place = merged.index(term)
            else:
                merged.insert(place, term)
    return merged
