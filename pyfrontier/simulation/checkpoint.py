"""A study's finished blocks on disk, so that an interrupted run can go on.

The file is JSON Lines. The first line describes the study, and each later one is {"block": k, "revisions": [...],
"outcomes": [...]}, with the revision of each method that made the outcomes. A line without them is of first revisions.
"""

import json
from os import PathLike
from pathlib import Path

from pyfrontier.core.errors import FileError, OptionError

FORMAT = "pyfrontier study 1"
Blocks = dict[int, list]
Revisions = tuple[int, ...]


class Checkpoint:
    """Appends a line for each block. With no path it keeps them in memory alone.

    `blocks` are those of the methods' present `revisions`. The file's other blocks are kept apart, by their revisions.
    """

    def __init__(self, path: str | PathLike[str] | None, study: dict[str, object], revisions: Revisions = ()) -> None:
        self.path = None if path is None else Path(path).expanduser()
        self.revisions = revisions
        self.blocks: Blocks = {}
        self.other_blocks: dict[Revisions, Blocks] = {}
        header = {"format": FORMAT, **study}
        try:
            if self.path is not None and self.path.exists() and self.path.stat().st_size:
                self._read(self.path, json.loads(json.dumps(header)))  # as the file has it, with lists for tuples
            else:
                self._append(header)
        except OSError as error:
            raise FileError(
                f"Cannot keep the checkpoint at {self.path}: {error.strerror}. "
                "Name a file in a folder that exists and that you can write to."
            ) from None

    def add(self, block: int, outcomes: list) -> None:
        self.blocks[block] = outcomes
        self._append({"block": block, "revisions": self.revisions, "outcomes": outcomes})

    def _append(self, record: dict[str, object]) -> None:
        if self.path is not None:
            with self.path.open("a", encoding="ascii") as file:
                # The line break comes first, so that a record never joins a line that an interruption cut short.
                file.write("\n" + json.dumps(record) if file.tell() else json.dumps(record))

    def _read(self, path: Path, header: dict[str, object]) -> None:
        first, *rest = map(_record, path.read_bytes().splitlines())
        if first.get("format") != FORMAT:
            raise OptionError(f"{path} is not a study's checkpoint, so it was left alone. Name another file.")
        if differing := [key for key in header if first.get(key) != header[key]]:
            raise OptionError(f"{path} belongs to a study with other {' and '.join(differing)}. Name another file.")
        for record in rest:
            if "outcomes" in record:
                revisions = tuple(record.get("revisions", [1] * len(self.revisions)))
                blocks = self.blocks if revisions == self.revisions else self.other_blocks.setdefault(revisions, {})
                blocks[record["block"]] = record["outcomes"]


def _record(line: bytes) -> dict:
    """A line that an interruption cut short counts as empty, and its block runs again."""
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}
