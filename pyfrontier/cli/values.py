"""From the text of an option to the value that its annotation asks for."""

import argparse
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any


class Reader:
    """Reads `3`, `crs`, a list `a,b`, or a mapping: `x=wage,y=2`, `x=0.2:0.6` or `x/y=0.5:`."""

    def __init__(self, annotation: Any) -> None:
        is_union = typing.get_origin(annotation) in (types.UnionType, typing.Union)
        choices = typing.get_args(annotation) if is_union else (annotation,)
        self.kinds = {typing.get_origin(choice) or choice: typing.get_args(choice) for choice in choices}
        self.kinds.pop(type(None), None)
        self.has_numbers = "float" in str(annotation) or "int" in str(annotation)

    @property
    def is_flag(self) -> bool:
        return list(self.kinds) == [bool]

    @property
    def takes_list(self) -> bool:
        return Sequence in self.kinds or tuple in self.kinds

    @property
    def mapping_form(self) -> str | None:
        """How a mapping is written, if the option takes one whose values can be."""
        if Mapping not in self.kinds or "Callable" in str(self.kinds[Mapping]):
            return None
        key, value = (typing.get_origin(part) is tuple for part in self.kinds[Mapping])
        return f"{'NAME/NAME' if key else 'NAME'}={'LOW:HIGH' if value else 'VALUE'},..."

    def __call__(self, text: str) -> object:
        if self.mapping_form and "=" in text:
            return dict(map(self._entry, text.split(",")))
        if "," not in text or not self.takes_list:
            for kind in (int, float, str):
                if kind in self.kinds and (kind is str or _is_a(kind, text)):
                    return kind(text)
        if self.takes_list:
            return [self._item(word) for word in text.split(",")]
        wanted = self.mapping_form or ("a whole number" if int in self.kinds else "a number")
        raise argparse.ArgumentTypeError(f"give {wanted}, and not {text!r}")

    def _entry(self, text: str) -> tuple[object, object]:
        name, _, value = (part.strip() for part in text.rpartition("="))
        form = self.mapping_form or ""
        names, ends = name.split("/"), value.split(":")
        if not name or ("/" in form and len(names) != 2) or (":" in form and len(ends) != 2):
            raise argparse.ArgumentTypeError(f"give {form}, and not {text!r}")
        key = tuple(part.strip() for part in names) if "/" in form else name
        return key, tuple(self._item(end) if end.strip() else None for end in ends) if ":" in form else self._item(
            value
        )

    def _item(self, text: str) -> object:
        for kind in (int, float):
            if self.has_numbers and _is_a(kind, text):
                return kind(text)
        return text.strip()


def _is_a(kind: type, text: str) -> bool:
    try:
        kind(text)
    except ValueError:
        return False
    return True
