"""The caller's table: its columns as numbers and its rows as units."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pyfrontier.core.arrays import Bools, Floats
from pyfrontier.core.errors import ColumnError, DataError, OptionError, listing, suggestion
from pyfrontier.core.records import UnitCount

Data = Any  # a pandas or Polars DataFrame, or a mapping from name to column


def as_table(data: Data) -> pd.DataFrame:
    """`data` as a pandas DataFrame whose column names are text. The caller's object is never written to."""
    if isinstance(data, Mapping | pd.Series):
        try:
            is_one_unit = all(np.ndim(value) == 0 for _, value in data.items())
            data = pd.DataFrame([dict(data)] if is_one_unit else dict(data))
        except ValueError as error:
            raise DataError(f"Each entry of data must be a column, and all of one length ({error}).") from None
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"data must be a DataFrame or a dict of columns, not {type(data).__name__}. Open a file with pf.read(path)."
        )
    return data if data.columns.inferred_type == "string" else data.rename(columns=str)


def check_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse a name that is not exactly one column of the table."""
    for name in names:
        if not isinstance(name, str):
            raise OptionError(
                f"A column is given by its name, and not as a {type(name).__name__}. "
                "To label units by several columns, make them the data's index."
            )
        if name in table.index.names and name not in table.columns:
            raise ColumnError(f"{name!r} is part of the data's index. Make it a column with data.reset_index().")
        require_column(name, table.columns)
        if not table.columns.is_unique and list(table.columns).count(name) > 1:
            raise DataError(f"The data have more than one column named {name!r}. Rename or drop the extra ones.")


def require_column(name: str, columns: Collection[str]) -> None:
    """Refuse a name that is not among the columns, and offer the nearest that are."""
    if name not in columns:
        raise ColumnError(f"The data have no column {name!r}. {suggestion(name, columns)}")


def name_units(labels: pd.Index) -> str:
    """Units as a message names them."""
    return f"{'unit' if len(labels) == 1 else 'units'} {listing(labels.tolist())}"


def numbers(column: pd.Series, labels: pd.Index) -> Floats:
    """A column as floats, with NaN where it is missing. Text and infinity are refused."""
    kind = column.dtype.kind
    if kind in "mMc":
        raise DataError(f"Column {column.name!r} holds {column.dtype} values. Convert it to real numbers.")
    if kind not in "fiub":
        column = _parsed(column, labels)
    values = np.asarray(column.values, dtype=float)  # nullable columns turn their gaps into NaN
    if (infinite := np.isinf(values)).any():
        raise DataError(
            f"Column {column.name!r} is infinite for {name_units(labels[infinite])}. "
            "Correct the value, or make it missing to leave the unit out."
        )
    return values


def _parsed(column: pd.Series, labels: pd.Index) -> pd.Series:
    cells = column.astype(object)
    parsed = pd.to_numeric(cells, errors="coerce")
    text = (parsed.isna() & cells.notna() & (cells.astype(str).str.strip() != "")).to_numpy()
    if text.any():
        raise DataError(
            f"Column {column.name!r} holds text, such as {cells[text].iloc[0]!r}, for {name_units(labels[text])}. "
            "Replace it with a number or a missing value, or leave the column out. Categories need columns of 0 and 1."
        )
    return parsed


@dataclass(frozen=True, eq=False)
class Units:
    """Which rows of the table a model used, and how its results line up with all of them."""

    rows: pd.Index  # the id column, or else the index
    index: pd.Index
    used: Bools

    @cached_property
    def labels(self) -> pd.Index:
        """The labels of the rows that were used."""
        return self.rows if self.used.all() else self.rows[self.used]

    def name(self, which: Bools) -> str:
        """Some of the used units, as a message names them."""
        return name_units(self.labels[which])

    def series(self, values: np.ndarray, name: str) -> pd.Series:
        """One value for each used unit, with the rows that were left out as missing."""
        if self.used.all():
            return pd.Series(values, self.rows.copy(), name=name, copy=True)
        return self.frame({name: values})[name]

    def frame(self, values: np.ndarray | Mapping[str, Any], columns: Sequence[str] | None = None) -> pd.DataFrame:
        """One row for each used unit, with the rows that were left out as missing."""
        table = pd.DataFrame(values, columns=columns, copy=True)
        if not self.used.all():
            nullable = {"b": "boolean", "i": "Int64"}
            table = table.astype({name: nullable.get(kind.kind, kind) for name, kind in table.dtypes.items()})
            table = table.set_axis(np.flatnonzero(self.used)).reindex(range(len(self.rows)))
        table.index = self.rows.copy()
        return table

    @property
    def count(self) -> UnitCount:
        """A summary's line on them."""
        dropped = self.rows[~self.used].tolist()
        left_out = f"{len(dropped):,} dropped" + (f" for missing values ({listing(dropped)})" if dropped else "")
        line = UnitCount(f"{len(self.labels):,} used, {left_out}")
        line.dropped = dropped
        return line
