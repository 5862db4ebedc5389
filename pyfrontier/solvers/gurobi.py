"""The Gurobi back end. Anything that its licence forbids becomes a `SolverError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet, finalize

import gurobipy as gp
import numpy as np
from gurobipy import GRB

from pyfrontier.core.arrays import Floats, Ints
from pyfrontier.core.errors import SolverError
from pyfrontier.core.licence import SEAT
from pyfrontier.solvers.general import Answer
from pyfrontier.solvers.programs import SparseQuadratic

PARAMETERS = {
    "OutputFlag": 0,  # set before the environment starts, this also silences the licence banner
    "Threads": 1,
    "Method": 1,  # dual simplex: it keeps warm starts, and its quadratic answers are vertices, exact to rounding
    "Presolve": 0,
    "DualReductions": 0,  # or the status can be "infeasible or unbounded"
    "FeasibilityTol": 1e-9,
    "OptimalityTol": 1e-9,
}
# Ways to solve a linear program, the quickest first: dual simplex, primal simplex, stronger scaling, barrier.
METHODS: list[dict] = [{}, {"Method": 0, "NumericFocus": 3}, {"ScaleFlag": 2, "NumericFocus": 3}, {"Method": 2}]


@contextmanager
def licensed(required: bool) -> Iterator["Gurobi"]:
    """The back end, on the process's one environment. `required` says that the user asked for Gurobi by name."""
    try:
        with SEAT.environment(lambda: gp.Env(params=PARAMETERS), required) as environment:
            backend = Gurobi(environment)
            try:
                yield backend
            finally:
                for linear in list(backend.live_models):  # Gurobi keeps the seat while any model is left
                    linear.model.dispose()
    except gp.GurobiError as error:
        raise SolverError(f"Gurobi cannot run this job: {error}. Use solver='auto', which needs no licence.") from None


class Gurobi:
    name = "Gurobi"
    methods = len(METHODS)

    def __init__(self, environment: gp.Env) -> None:
        self.environment = environment
        self.live_models: WeakSet[LinearModel] = WeakSet()

    def linear(self, matrix: Floats, lower: Floats, upper: Floats, method: int) -> "LinearModel":
        model = self._model(matrix, lower, upper, GRB.EQUAL)
        for name, value in METHODS[method].items():
            model.setParam(name, value)
        linear = LinearModel(model)
        self.live_models.add(linear)
        return linear

    def quadratic(self, matrix: Floats, curvature: Floats, cost: Floats) -> Answer:
        with self._model(matrix, np.zeros(len(cost)), np.full(len(cost), np.inf), GRB.GREATER_EQUAL) as model:
            variables, objective = model.getVars(), gp.QuadExpr()
            objective.addTerms((curvature / 2).tolist(), variables, variables)
            objective.addTerms(cost.tolist(), variables)
            model.setObjective(objective)
            return _run(model, variables, model.getConstrs())

    def minimise(self, program: SparseQuadratic, tolerance: float) -> Floats | None:
        """The solution, or None if the solver gives up."""
        with gp.Model(env=self.environment) as model:
            x = model.addMVar(len(program.cost), lb=program.lower, ub=program.upper)
            for matrix, sense in ((program.inequalities, GRB.GREATER_EQUAL), (program.equalities, GRB.EQUAL)):
                model.addMConstr(matrix, x, sense, np.zeros(matrix.shape[0]))
            model.setMObjective(program.hessian / 2, program.cost, 0.0)
            model.setParam("BarConvTol", tolerance)
            for method in (2, 1):  # the barrier is the quicker on large programs, and the simplex the steadier
                model.setParam("Method", method)
                model.optimize()
                if model.Status == GRB.OPTIMAL:
                    return np.array(x.X)
        return None

    def _model(self, matrix: Floats, lower: Floats, upper: Floats, sense: str) -> gp.Model:
        model = gp.Model(env=self.environment)
        model.addMConstr(matrix, model.addMVar(len(lower), lb=lower, ub=upper), sense, np.zeros(len(matrix)))
        model.update()
        return model


class LinearModel:
    def __init__(self, model: gp.Model) -> None:
        self.model, self.variables, self.rows = model, model.getVars(), model.getConstrs()
        model.ModelSense = GRB.MAXIMIZE
        finalize(self, model.dispose)

    def set_entry(self, row: int, column: int, entry: float) -> None:
        self.model.chgCoeff(self.rows[row], self.variables[column], entry)

    def set_upper(self, column: int, upper: float) -> None:
        self.variables[column].UB = upper

    def solve(self, rhs: Floats, columns: Ints, costs: Floats) -> Answer:
        self.model.setAttr("RHS", self.rows, rhs.tolist())
        self.model.setAttr("Obj", [self.variables[column] for column in columns], costs.tolist())
        return _run(self.model, self.variables, self.rows)


def _run(model: gp.Model, variables: list[gp.Var], rows: list[gp.Constr]) -> Answer:
    model.optimize()
    if model.Status != GRB.OPTIMAL:
        return Answer({GRB.INFEASIBLE: -np.inf, GRB.UNBOUNDED: np.inf}.get(model.Status, np.nan))
    return Answer(model.ObjVal, np.array(model.getAttr("X", variables)), np.array(model.getAttr("Pi", rows)))
