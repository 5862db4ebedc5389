"""Stata and Parquet files, which state their own column names and types."""

import io
from collections.abc import Collection

import pandas as pd

from pyfrontier.core.errors import listing, warn
from pyfrontier.files.cells import text_columns, tidy


def is_stata(content: bytes) -> bool:
    """DEAP's text files also end in .dta. Before Stata 13, a file began with its format's number and its byte order."""
    is_older_format = (
        len(content) > 1 and 102 <= content[0] <= 115 and content[1] in (0, 1, 2) and content[2:3] == b"\1"
    )
    return content.startswith(b"<stata_dta>") or is_older_format


def read_stata(content: bytes, file: str, text: Collection[str]) -> pd.DataFrame:
    """The stored numbers. Value labels replace them only in the columns named by `text`."""
    with pd.read_stata(io.BytesIO(content), iterator=True, convert_categoricals=False) as reader:
        table = reader.read()
        label_sets = reader.value_labels()
        set_names = reader._lbllist  # pandas has no public way to tell which labels belong to a column
    labels = {name: label_sets[key] for name, key in zip(table, set_names, strict=True) if key in label_sets}
    as_text = text_columns(text, list(table), file)
    for name, column in table.items():
        if name in labels and name in as_text:
            table[name] = column.map(labels[name]).fillna(_as_text(column))
        elif column.dtype.kind == "O":
            table[name] = column.mask(column == "")  # Stata's missing string
    if numbered := [name for name in labels if name not in as_text]:
        warn(
            f"Read the stored numbers of {listing(map(repr, numbered))} in {file}, and not their value labels. "
            f'For the labels, give text="{numbered[0]}".'
        )
    return _tidied(table, file, text)


def read_parquet(content: bytes, file: str, text: Collection[str]) -> pd.DataFrame:
    table = pd.read_parquet(io.BytesIO(content))
    has_new_names = any(table.index.names) and not any(name in table for name in table.index.names)
    return _tidied(table.reset_index(drop=not has_new_names), file, text)


def _tidied(table: pd.DataFrame, file: str, text: Collection[str]) -> pd.DataFrame:
    table = table.rename(columns=lambda name: tidy(str(name)))
    as_text = text_columns(text, list(table), file)
    for name, column in table.items():
        if column.dtype == "float32":  # Stata's default type: take the decimals that it stands for
            table[name] = column.to_numpy().astype(str).astype(float)
        elif column.dtype in ("int8", "int16", "int32"):  # a product in a formula would overflow
            table[name] = column.astype("int64")
        if name in as_text:
            table[name] = _as_text(table[name])
    return table


def _as_text(column: pd.Series) -> pd.Series:
    def written(value: object) -> str:
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

    return column.astype(object).map(written, na_action="ignore")
