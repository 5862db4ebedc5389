"""A result's columns as attributes that editors and `help` can see."""

from typing import Any, Self, overload

import pandas as pd

from pyfrontier.core.errors import UnavailableError, listing


class Column:
    """The column of `to_frame()` that has this attribute's name."""

    def __init__(self, meaning: str) -> None:
        self.__doc__ = meaning

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...

    @overload
    def __get__(self, result: object, owner: type) -> pd.Series: ...

    def __get__(self, result: Any, owner: type) -> Self | pd.Series:
        if result is None:
            return self
        table = result.to_frame()
        if self._name not in table:
            raise UnavailableError(f"This result has no {self._name!r}. Its columns are {listing(table, 20)}.")
        return table[self._name]
