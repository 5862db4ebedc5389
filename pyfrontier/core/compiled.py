"""How kernels are compiled.

Kernels are serial and release the GIL; `parallel.spread` runs them on threads. numba's own `parallel=True` is avoided
because its threading layers are unsafe under fork or under concurrent calls. A kernel may call only steps in its
own folder, because only edits there, and to this file, renew its cache.
"""

import gc
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # These let sums use vector instructions. NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
    "_nrt": False,  # no reference counting, and so no allocation
    "no_rewrites": True,  # they fuse array expressions, of which kernels have next to none
    "no_cfunc_wrapper": True,
}


def kernel(function: F) -> F:
    """Compile a function that Python calls.

    It works in arrays that the caller provides, so it need not count references, which would take longer than the
    arithmetic of a small program.
    """
    return _cached(function, _OPTIONS)


def allocating_kernel(function: F) -> F:
    """Compile a function that makes arrays of its own. Python and other such kernels can call it.

    It must not return arrays to Python, because numba turns a Ctrl-C during that into a SystemError.
    """
    return _cached(function, _OPTIONS | {"_nrt": True})


def _cached(function: F, options: dict[str, Any]) -> F:
    # numba names the cache after the function, and would not notice edits to other files or to the options.
    function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename).parent):x}"
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(F, numba.njit(**options)(function))


@cache
def _fingerprint(folder: Path) -> int:
    """A checksum of the folder's source and of this file, which holds the options."""
    sources = [*sorted(folder.glob("*.py")), Path(__file__)]
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))


def step(function: F) -> F:
    """Compile one step of a kernel, to be inlined there. It cannot allocate, and Python cannot call it."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(F, numba.njit(**options)(function))


def subroutine(function: F) -> F:
    """Compile a step that has many callers, once for them all. It must meet neither NaN nor infinity."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "fastmath": True}
    return cast(F, numba.njit(**options)(function))


def stage(function: F) -> F:
    """A step made of steps. numba pastes it into its caller, which spares LLVM optimising those steps once more."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


class _WhileCompiling(event.Listener):
    """When a kernel is not in the cache, explains the wait once, and shortens it by pausing garbage collection."""

    said = False
    pausing: object = None  # the kernel for which collection is paused

    def on_start(self, happened: event.Event) -> None:
        dispatcher = happened.data["dispatcher"]
        if not str(dispatcher.py_func.__module__).startswith("pyfrontier."):
            return
        if not self.said:
            self.said = True
            print("pyfrontier: compiling for this machine, which takes some seconds on first use.", file=sys.stderr)
        if gc.isenabled():
            self.pausing = dispatcher
            gc.disable()

    def on_end(self, happened: event.Event) -> None:
        if happened.data["dispatcher"] is self.pausing:
            self.pausing = None
            gc.enable()


event.register("numba:compile", _WhileCompiling())
