"""The user's file as the table that a command means."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import pyfrontier as pf

FILE_OPTIONS = {
    "sheet": "the workbook's sheet, by name or by position from 0",
    "header": "the row that holds the column names, from 1; several rows, as 1,2; or 0 for none",
    "names": "column names with commas between, for a file that has none",
    "columns": "the spreadsheet columns that hold the table, as A:C",
    "separator": "the character between fields, if the file leaves it open",
    "decimal": "the decimal mark, if the file leaves it open",
    "encoding": "the text's encoding, if it is not UTF-8 or UTF-16",
    "text": "columns to keep as text, with commas between",
    "keep": "rows to read as units whatever they look like, as 3,7-9; or all",
    "skip": "rows to leave out, as 3,7-9; or doubtful",
}


def read_table(source: Path, reading: Mapping[str, str], options: Mapping[str, Any]) -> pd.DataFrame:
    """`reading` holds the options for the file, and `options` those of the model."""
    labels = [options[name] for name in ("id", "time", "by", "group") if name in options]
    formulas = [options["formula"]] if isinstance(options["formula"], str) else options["formula"]
    return _in_users_case(_read(source, dict(reading), options.get("id")), " ".join(formulas), labels)


def _read(source: Path, options: dict[str, Any], id_column: str | None) -> pd.DataFrame:
    for option in ("names", "text"):
        if option in options:
            options[option] = [name.strip() for name in options[option].split(",")]
    text = options.pop("text", [])
    if id_column is None or id_column in text:
        return pf.read(source, text=text, **options)
    # As numbers, the ids 1.1 and 1.10 would be one unit. Plain whole numbers lose nothing, and sort better.
    table = pf.read(source, text=[*text, id_column], **options)
    for name, ids in table.items():
        if name.casefold() == id_column.casefold() and all(re.fullmatch(r"[1-9]\d{0,14}", str(i)) for i in ids):
            table[name] = ids.astype("int64")
    return table


def _in_users_case(table: pd.DataFrame, formula: str, labels: list[str]) -> pd.DataFrame:
    """Spell a column as the command does, where the two differ by letter case alone and nothing else could be meant."""
    words = {word.strip("`") for word in re.findall(r"`[^`]+`|[\w.]+\b(?!\()", formula)} | set(labels)
    for word in sorted(words - set(table.columns)):
        matches = [name for name in table.columns if name.casefold() == word.casefold()]
        if len(matches) == 1 and matches[0] not in words:
            table = table.rename(columns={matches[0]: word})
    return table
