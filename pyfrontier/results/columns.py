"""Attributes of results: columns that editors and `help` can see, and methods that say why they are missing."""

from typing import Any, NoReturn, Self, overload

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


class Absent:
    """A method that users know from other results and this one lacks. Its error says what to use `instead`."""

    def __init__(self, instead: str) -> None:
        self.__doc__ = instead

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: object, owner: type) -> NoReturn:
        raise UnavailableError(f"This result has no {self._name}(). {self.__doc__}")
