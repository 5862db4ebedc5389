"""From a file to a DataFrame."""

import codecs
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pandas as pd

from pyfrontier.core.checks import check_choice
from pyfrontier.core.entry import entry_point
from pyfrontier.core.errors import FileError, FrontierError, OptionError
from pyfrontier.files.delimited import read_delimited
from pyfrontier.files.frames import is_stata, read_parquet, read_stata
from pyfrontier.files.review import Review, Rows, row_numbers
from pyfrontier.files.table import find_table
from pyfrontier.files.workbooks import read_workbook

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive, and Excel's older container


@entry_point
def read(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    header: int | str | Sequence[int] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    text: Collection[str] = (),
    names: Sequence[str] | None = None,
    columns: str | None = None,
    separator: str | None = None,
    keep: Rows = (),
    skip: Rows = (),
) -> pd.DataFrame:
    """Read a table from a CSV, TSV, Excel, OpenDocument, Stata or Parquet file.

    The separator, the decimal mark and the header's row are found from the file. A row under the header is left out
    only if the file shows that it is no unit, such as a total that adds up, and a warning then names it. Where the file
    could be read in two ways, an error names the row and the option that settles it. Rows are counted from 1, as a
    spreadsheet shows them.

    Parameters
    ----------
    path : str or path
        The file. Its content tells the format, whatever its ending.
    sheet : str or int, optional
        A workbook's sheet, by its name or its position from 0. Needed if several sheets hold tables.
    header : int or list of int, optional
        The row that holds the column names, or several rows whose names are joined. 0 means that there is no header:
        the columns are then V1, V2 and so on, unless `names` is given.
    decimal : {".", ","}, optional
        The decimal mark. Needed if the file does not show what 1,234 means.
    encoding : str, optional
        A text file's encoding, such as "gbk". It is an error if the bytes do not fit it. If it is left out, the file is
        read as UTF-8, as UTF-16 or, with a warning, as Windows-1252.
    text : list of str, optional
        Columns to keep as text, even if they look like numbers. In a Stata file, these columns get their value labels.
    names : list of str, optional
        Column names for a file that has none. Give `header` as well to replace the names in that row.
    columns : str, optional
        The range of spreadsheet columns that holds the table, such as "A:C". Needed if tables stand side by side.
    separator : str, optional
        The character between the fields of a text file. A space stands for any run of spaces and tabs.
    keep : "all", int, list of int or str, optional
        Rows to read as units, whatever they look like, such as 7, [3, 7] or "3,7-9". "all" keeps every row under the
        header that is not empty or named by `skip`.
    skip : "doubtful", int, list of int or str, optional
        Rows to leave out, such as 7, [3, 7] or "3,7-9". "doubtful" leaves out each row that would otherwise be asked
        about, such as the hidden rows of a filtered sheet.

    Returns
    -------
    pandas.DataFrame
        One row for each unit. Columns hold numbers wherever their cells allow, and codes such as 007 stay text.
        Row numbers in a first column without a name, as R and pandas write them, become the index.

    Raises
    ------
    FrontierError
        If the file cannot be read, or could be read in two ways.

    Warns
    -----
    FrontierWarning
        If rows were left out, or the encoding was guessed.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "farms.csv")
    ...     _ = path.write_text("Farms, 2024\\n\\nfarm;land\\n007;1,5\\n008;2,5\\n")
    ...     pf.read(path).to_dict("list")
    ...     pf.read(path, skip=5).to_dict("list")
    {'farm': ['007', '008'], 'land': [1.5, 2.5]}
    {'farm': ['007'], 'land': [1.5]}
    """
    if not isinstance(path, str | PathLike):
        raise OptionError(f"pf.read takes the path of a file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    text = _column_names("text", text)
    names = None if names is None else _column_names("names", names)
    header_rows = _header_rows(header, names)
    review = Review(path.name, keep, skip)
    _check_text_options(decimal, encoding, separator)
    if not path.is_file():
        raise FileError(f"There is no file {path}.")
    with _explained_errors(path):
        content = path.read_bytes()
        if is_stata(content) or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
            _refuse(path, encoding=encoding, names=names, columns=columns, skip=review.skipped or None)
            read_frame = read_stata if is_stata(content) else read_parquet
            return read_frame(content, path.name, text)
        if content.startswith(WORKBOOK_SIGNATURES):
            _refuse(path, encoding=encoding, separator=separator)
            grid = read_workbook(content, path.name, sheet)
        else:
            grid = read_delimited(content, path.name, encoding, separator)
    if columns is not None:
        grid = grid.with_columns(columns)
    return find_table(grid, header_rows, names, decimal, text, review)


def _column_names(option: str, names: object) -> list[str]:
    if isinstance(names, str):
        return [names]
    if not isinstance(names, Collection) or not all(isinstance(name, str) for name in names):
        raise OptionError(f"{option} must be a list of column names, not {names!r}.")
    return list(names)


def _header_rows(header: Rows | None, names: list[str] | None) -> list[int] | None:
    """No rows if the file has no header, and None if it is to be found."""
    if header is None:
        return None if names is None else []
    return sorted(row_numbers("header", header) - {0})


def _check_text_options(decimal: str | None, encoding: str | None, separator: str | None) -> None:
    if decimal is not None:
        check_choice("decimal", decimal, (".", ","))
    if separator is not None:
        check_choice("separator", separator, (",", ";", "\t", "|", " ", ":"))
    if encoding is not None:
        try:
            codecs.lookup(encoding)
        except (LookupError, TypeError):
            raise OptionError(f"There is no encoding {encoding!r}. Usual ones are utf-8, cp1252 and gbk.") from None


def _refuse(path: Path, **options: object) -> None:
    """Refuse options that the file's format has no use for, so that none is ignored in silence."""
    given = [name for name, value in options.items() if value is not None]
    if given:
        raise OptionError(f"`{given[0]}` does not apply to {path.name}, which is not a text file. Leave it out.")


@contextmanager
def _explained_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (FrontierError, Warning, MemoryError):  # a warning is raised under `python -W error`
        raise
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(
            f"Line {line} of {path.name} is not valid {error.encoding} text. "
            "Give the file's `encoding`, such as utf-8, cp1252, gbk or cp1250."
        ) from None
    except Exception as error:  # each library has its own errors for a damaged file
        raise FileError(f"Cannot read {path}, which may be damaged, packed or locked by a password: {error}") from error
