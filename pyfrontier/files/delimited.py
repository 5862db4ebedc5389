"""From the bytes of a text file to its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from pyfrontier.core.errors import FileError, warn
from pyfrontier.files.cells import is_number
from pyfrontier.files.grid import Grid

# What Excel writes in the West, and Unicode. With more candidates, short Western files are taken for other scripts.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SEPARATORS = "\t;|,"  # the comma is last, so that it loses a tie: it may be a decimal mark
SAMPLE = 100_000  # characters from which the separator and the width are found


def read_delimited(content: bytes, file: str, encoding: str | None, separator: str | None) -> Grid:
    text = _decoded(content, file, encoding)
    if "\0" in text:
        raise FileError(
            f"{file} is not plain text, because it holds NUL characters. Unpack it, save it again, or give `encoding`."
        )
    if re.match(r"\s*<(!doctype|html|table|\?xml)", text, re.IGNORECASE):
        raise FileError(f"{file} is a web page or XML. Open it in a spreadsheet, and save it as .xlsx.")
    if hint := re.match(r'"?sep=(.)"?', text):  # a first line that tells Excel the separator
        text = text[hint.end() :]
        separator = separator or hint[1]
    separator = separator or _separator(text[:SAMPLE])
    if separator == " ":
        text = text.replace("\t", " ")
    return _split(text, file, separator)


def _decoded(content: bytes, file: str, encoding: str | None) -> str:
    if encoding is not None:
        return content.decode(encoding).removeprefix("\ufeff")
    import chardet

    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False)
    if guess["encoding"] is None:
        raise FileError(f"{file} is not plain text. Unpack it or save it again, or give its `encoding`.")
    text = content.decode(guess["encoding"]).removeprefix("\ufeff")
    if guess["encoding"] == "cp1252" and (letter := re.search(r"[^\x00-\x7f]", text)):
        excerpt = " ".join(text[max(0, letter.start() - 10) : letter.end() + 10].split())
        warn(
            f"{file} does not state its encoding, and was read as Windows-1252: {excerpt!r}. If that is right, "
            'encoding="cp1252" confirms it. Otherwise give its `encoding`, such as gbk or cp1250.'
        )
    return text


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _separator(sample: str) -> str:
    """The separator that gives the most rows one number of fields."""
    lines = [line.strip(" \r\n") for line in islice(io.StringIO(sample, newline=""), 200)]
    lines = [line for line in lines if line]

    def regularity(separator: str) -> tuple[float, int]:
        """The share and the number of the rows that have the commonest number of fields, other than one."""
        field_counts = Counter(map(len, _rows("\n".join(lines), separator)))
        regular = max((rows for fields, rows in field_counts.items() if fields > 1), default=0)
        return regular / max(field_counts.total(), 1), regular

    best = max(SEPARATORS, key=regularity)
    # Spaces also stand inside names, so they count only if they split most lines and no other separator splits two.
    has_numbers = any(is_number(word) for line in lines[-20:] for word in line.split())
    if regularity(best)[1] < 2 and has_numbers and regularity(" ")[0] > 0.5:
        return " "
    return best


def _split(text: str, file: str, separator: str) -> Grid:
    content = text.encode()
    width = max(map(len, islice(_rows(text[:SAMPLE], separator), 200)), default=1)
    separators = np.count_nonzero(np.frombuffer(content, np.uint8) == ord(separator))
    cells = _parsed(content, file, separator, width)
    if cells is not None and separators == len(cells) * (width - 1):
        return Grid(file, cells, separator=separator)
    # pandas pads short rows and stops at long ones, so the fields of an uneven file are counted apart.
    field_counts = pd.Series([len(row) for row in _rows(text, separator)], dtype=int)
    field_counts.index += 1
    if cells is None:
        cells = _parsed(content, file, separator, field_counts.max())
    assert cells is not None
    return Grid(file, cells, separator=separator, field_counts=field_counts)


def _parsed(content: bytes, file: str, separator: str, width: int) -> pd.DataFrame | None:
    """Every cell as text, or None if a row has more than `width` fields."""
    # A first row of words makes pandas leave each column as text, ten times faster than `dtype=str` does.
    words = separator.join(["word"] * max(width, 1)).encode() + b"\n"
    try:
        table = pd.read_csv(
            io.BytesIO(words + content),
            sep=separator,
            header=None,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if quote := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            raise FileError(
                f"Row {quote[1]} of {file} opens a quote that is never closed. Close it or remove it."
            ) from None
        if "Expected" in str(error):
            return None
        raise
    cells = {number + 1: _stripped(column)[1:] for number, column in table.items()}
    return pd.DataFrame(cells, index=table.index[1:], copy=False)


def _stripped(column: pd.Series) -> ExtensionArray:
    """Without outer spaces. Below its titles, a column of numbers has none, and stripping it would be slow."""
    words = pa.table([pa.array(column, pa.large_string())], ["words"]).column(0)
    chunks = words[:100].chunks + words[100:].chunks
    chunks = [pc.utf8_trim_whitespace(chunk) if _may_have_spaces(chunk) else chunk for chunk in chunks]
    return pd.arrays.ArrowStringArray(pa.chunked_array(chunks))


def _may_have_spaces(words: pa.LargeStringArray) -> bool:
    _, offsets, characters = words.buffers()
    start, end = np.frombuffer(offsets, np.int64)[[words.offset, words.offset + len(words)]]
    # As signed bytes, the characters beyond ASCII are negative, so one test finds every kind of space.
    return bool(np.frombuffer(characters, np.int8)[start:end].min(initial=127) <= ord(" "))
