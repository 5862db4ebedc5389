"""Chooses the back end for a batch of programs and its threads, and counts what each back end solved."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from pyfrontier.core.arrays import Floats
from pyfrontier.core.checks import check_choice
from pyfrontier.core.errors import SolverError, SpreadError
from pyfrontier.core.parallel import slices, spread, track, worker_count
from pyfrontier.solvers import active_set, general, simplex
from pyfrontier.solvers.pricing import Pricing
from pyfrontier.solvers.programs import LinearBatch, LinearSolution, OneClassBatch, OneClassSolution, SparseQuadratic

if TYPE_CHECKING:
    from pyfrontier.solvers.gurobi import Gurobi

KERNELS = "compiled kernels"
_Run = Callable[[general.Backend, Sequence[int]], None]  # solves some of a batch's programs on a back end


@dataclass(frozen=True, eq=False)
class Solver:
    """Solves programs as the user's `solver=`, `n_jobs=` and `progress=` ask."""

    name: str = "auto"
    n_jobs: int | None = None
    progress: bool | None = None
    tally: Counter[str] = field(default_factory=Counter)  # programs solved by each back end

    def __post_init__(self) -> None:
        check_choice("solver", self.name, ("auto", "gurobi", "highs"))
        worker_count(self.n_jobs)

    @property
    def threads(self) -> int:
        """General solvers get one: a Gurobi licence may allow no more."""
        return worker_count(self.n_jobs) if self.name == "auto" else 1

    def inside_loop(self) -> "Solver":
        """This solver for work that is already spread over workers, under a progress bar of its own."""
        return Solver(self.name, n_jobs=1, progress=False)

    def solve(self, batch: LinearBatch) -> LinearSolution:
        """Solve every linear program of a batch."""
        out = LinearSolution.empty(batch)
        if self.name == "auto":
            self._run_simplex(batch, out)

        def run(backend: general.Backend, programs: Sequence[int]) -> None:
            solved = general.solve_linear(backend, batch, programs, out)
            for _ in track(solved, len(programs), "linear programs", self.progress):
                pass

        self._finish(np.isnan(out.objective), run)
        return out

    def fit(self, batch: OneClassBatch) -> OneClassSolution:
        """Solve every one-class program of a batch."""
        out = OneClassSolution(np.zeros(batch.origin.shape), np.zeros(batch.features.shape[:2]))
        if self.name != "auto":
            out.w[:, 0] = np.nan  # marks every program as unsolved
        elif active_set.solve(batch, out, active_set.Workspace.of(batch)):
            self.tally[KERNELS] += len(out.w)
            return out

        def run(backend: general.Backend, programs: Sequence[int]) -> None:
            for k in programs:
                general.solve_one_class(backend, batch, k, out)

        self._finish(np.isnan(out.w[:, 0]), run)
        return out

    def minimise(self, program: SparseQuadratic, tolerance: float) -> Floats:
        """Solve a sparse quadratic program. If rounding keeps the solver from the tolerance, it is relaxed to 1e-7."""
        for attempt in [tolerance, *(looser for looser in (1e-9, 1e-7) if looser > 5 * tolerance)]:
            if self.name == "auto":
                from pyfrontier.solvers import piqp

                name, solution = "PIQP", piqp.minimise(program, attempt)
            else:
                name, solution = "Gurobi", _on_gurobi(program, attempt, required=True)
            if solution is not None:
                self.tally[name] += 1
                return solution
        if self.name == "auto":
            with suppress(SolverError):  # no Gurobi, or no licence for this size
                if (solution := _on_gurobi(program, tolerance, required=False)) is not None:
                    self.tally["Gurobi"] += 1
                    return solution
        raise SpreadError("The solver cannot reach the precision that this regression needs.")

    def _run_simplex(self, batch: LinearBatch, out: LinearSolution) -> None:
        count, (_, rows, n) = len(batch.rhs), batch.reference.shape

        def run(piece: slice) -> None:
            work, pricing = simplex.Workspace.of(rows, n, len(batch.free)), Pricing.of(batch.reference)
            simplex.solve(batch, piece.start, piece.stop, out, work, pricing)

        # Aim at 16 pieces a thread, each long enough to repay a thread and short enough for Ctrl-C to act soon.
        operations = rows**2 * (n + 300)  # roughly, for one program
        share = count if self.threads == 1 else count / (16 * self.threads)
        size = int(min(max(share, 6e6 / operations), 4e9 / operations))
        spread(run, slices(count, size), self.threads, "linear programs", self.progress)

    def _finish(self, unsolved: np.ndarray, run: _Run) -> None:
        """Hand the unsolved programs to a general solver, and count who solved what."""
        programs = unsolved.nonzero()[0].tolist()
        self.tally[KERNELS] += len(unsolved) - len(programs)
        if not programs:
            return
        if self.name != "auto":
            self._hand_over(self.name, programs, run)
            return
        try:
            self._hand_over("gurobi", programs, run)
        except SolverError:  # no Gurobi, or no licence for this size
            self._hand_over("highs", programs, run)

    def _hand_over(self, name: str, programs: Sequence[int], run: _Run) -> None:
        with _backend(name, required=self.name == name) as backend:
            run(backend, programs)
        self.tally[backend.name] += len(programs)

    def __str__(self) -> str:
        ran = [f"{name} ({n:,} {'program' if n == 1 else 'programs'})" for name, n in self.tally.items() if n]
        return ", ".join(ran) or "none needed"


def _backend(name: str, required: bool) -> AbstractContextManager[general.Backend]:
    """Imported on demand, because most runs need neither."""
    if name == "highs":
        from pyfrontier.solvers.highs import Highs

        return nullcontext(Highs())
    return _gurobi(required)


def _gurobi(required: bool) -> AbstractContextManager["Gurobi"]:
    try:
        from pyfrontier.solvers.gurobi import licensed
    except ImportError:
        raise SolverError("solver='gurobi' needs gurobipy. Run `pip install gurobipy`, or use solver='auto'.") from None
    return licensed(required)


def _on_gurobi(program: SparseQuadratic, tolerance: float, required: bool) -> Floats | None:
    with _gurobi(required) as backend:
        return backend.minimise(program, tolerance)
