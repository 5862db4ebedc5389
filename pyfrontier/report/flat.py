"""A result's table in the plain rows and columns that a data file holds."""

import pandas as pd


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """With its labels as the first columns, unless they only count the rows, and one line of text as the header."""
    is_positional = table.index.names == [None] and table.index.equals(pd.RangeIndex(len(table)))
    flat = table.set_axis([heading(name) for name in table.columns], axis=1)
    return flat.reset_index(drop=is_positional, allow_duplicates=True).rename(columns=str)


def heading(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def with_marked_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """NA in the rows that have no result at all, which a reader would otherwise take for empty lines or footnotes."""
    results = table.iloc[:, 1:] if table.shape[1] > 1 and table.dtypes.iloc[0].kind != "f" else table
    is_empty = results.isna().all(axis=1).to_numpy()
    if not is_empty.any():
        return table
    columns = []
    for _, column in table.items():
        is_gap = is_empty & column.isna().to_numpy()
        columns.append(column.astype(object).mask(is_gap, "NA") if is_gap.any() else column)
    return pd.concat(columns, axis=1)
