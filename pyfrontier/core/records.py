"""What a saved result records about itself, where the code that writes it and the code that reads it must agree."""

from collections.abc import Sequence

ABOUT_SHEET = "about this result"  # marks a workbook as ours, with the main table on its first sheet


class UnitCount(str):
    """A summary's line on the units, which names only the first few of those `dropped`."""

    dropped: Sequence[object] = ()
