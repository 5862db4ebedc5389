"""The HiGHS back end."""

import highspy
import numpy as np

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import SolverError
from pyfrontier.solvers.general import Answer

Status = highspy.HighsModelStatus
Options = dict[str, bool | int | float | str]
OPTIONS: Options = {
    "output_flag": False,
    "presolve": "off",  # it would discard the warm start, and can leave "infeasible or unbounded" undecided
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,  # smaller entries count as zero; this is the least allowed
    "simplex_iteration_limit": 100_000,  # HiGHS has no limits of its own
    "qp_iteration_limit": 100_000,
    "qp_regularization_value": 0.0,  # the default adds 1e-7 to the Hessian, which shows in the sixth digit
}
METHODS: list[Options] = [
    {},
    {"simplex_strategy": 4, "simplex_scale_strategy": 0},  # primal simplex, on our scaling alone
    {"presolve": "on"},
    {"solver": "ipm", "ipm_iteration_limit": 200},
    {"primal_feasibility_tolerance": 1e-8, "dual_feasibility_tolerance": 1e-8},
]


class Highs:
    name = "HiGHS"
    methods = len(METHODS)

    def linear(self, matrix: Floats, lower: Floats, upper: Floats, method: int) -> "LinearModel":
        return LinearModel(_model(matrix, lower, upper, 0.0, METHODS[method]))

    def quadratic(self, matrix: Floats, curvature: Floats, cost: Floats) -> Answer:
        count = len(cost)
        model = _model(matrix, np.zeros(count), np.full(count, np.inf), np.inf, {})
        model.changeColsCost(count, np.arange(count, dtype=np.int32), cost)
        curved = np.flatnonzero(curvature).astype(np.int32)
        starts = np.searchsorted(curved, np.arange(count + 1)).astype(np.int32)
        model.passHessian(count, len(curved), int(highspy.HessianFormat.kTriangular), starts, curved, curvature[curved])
        return _run(model)


class LinearModel:
    def __init__(self, model: highspy.Highs) -> None:
        self.model = model
        model.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def set_entry(self, row: int, column: int, entry: float) -> None:
        self.model.changeCoeff(row, column, entry)

    def set_upper(self, column: int, upper: float) -> None:
        self.model.changeColBounds(column, 0.0, upper)

    def solve(self, rhs: Floats, columns: Ints, costs: Floats) -> Answer:
        for row, value in enumerate(rhs.tolist()):
            self.model.changeRowBounds(row, value, value)
        self.model.changeColsCost(len(columns), columns.astype(np.int32), costs)
        return _run(self.model)


def _model(matrix: Floats, lower: Floats, upper: Floats, row_upper: float, options: Options) -> highspy.Highs:
    model = highspy.Highs()
    for option, value in (OPTIONS | options).items():
        if model.setOptionValue(option, value) != highspy.HighsStatus.kOk:  # it never raises
            raise SolverError(f"This HiGHS lacks the option {option!r}. Upgrade highspy.")
    model.addVars(len(lower), lower, upper)
    rows, columns = np.nonzero(matrix)
    count = len(matrix)
    starts = np.searchsorted(rows, np.arange(count)).astype(np.int32)
    bounds = np.zeros(count), np.full(count, row_upper)
    model.addRows(count, *bounds, len(rows), starts, columns.astype(np.int32), matrix[rows, columns])
    return model


def _run(model: highspy.Highs) -> Answer:
    model.run()
    status = model.getModelStatus()
    if status != Status.kOptimal:
        return Answer({Status.kInfeasible: -np.inf, Status.kUnbounded: np.inf}.get(status, np.nan))
    solution = model.getSolution()
    return Answer(model.getObjectiveValue(), np.array(solution.col_value), np.array(solution.row_dual))
