"""The one seat of a solver's licence that this process may take.

Each Gurobi environment takes a seat, and many licences have only one. So all the work of a call shares an environment,
which is started when it is first needed and disposed of when the last call under way ends.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Seat:
    def __init__(self) -> None:
        self._inherited: list[Any] = []
        self._reset()

    def _reset(self) -> None:
        self.required = False  # the user asked for this solver by name, so the work must stay in this process
        self._environment: Any = None
        self._calls = 0
        self._counting = threading.Lock()
        self._solving = threading.RLock()

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Keep any environment that is started inside this block until the block ends."""
        with self._counting:
            self._calls += 1
        try:
            yield
        finally:
            with self._counting:
                self._calls -= 1
                if self._calls == 0 and self._environment is not None:
                    environment, self._environment, self.required = self._environment, None, False
                    environment.dispose()

    @contextmanager
    def environment(self, start: Callable[[], Any], required: bool) -> Iterator[Any]:
        """The environment, for one thread at a time, because it is not thread safe. `start` makes a new one."""
        with self.kept(), self._solving:
            if self._environment is None:
                self._environment = start()
            self.required = self.required or required
            yield self._environment

    def leave_to_parent(self) -> None:
        """After a fork, the child must neither use its parent's environment nor free it."""
        self._inherited.append(self._environment)
        self._reset()


SEAT = Seat()
if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=SEAT.leave_to_parent)
