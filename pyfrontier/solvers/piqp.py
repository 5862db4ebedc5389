"""The PIQP back end, for sparse quadratic programs. On those of convex regression it is faster than Clarabel."""

import numpy as np
import piqp

from pyfrontier.core.arrays import Floats
from pyfrontier.solvers.programs import SparseQuadratic

# Ways to solve, each with its least regularisation. The first is the faster, and reaches steep slopes. The second
# factorises the whole system, and is the steadier.
METHODS = (piqp.KKTSolver.sparse_ldlt_ineq_cond, 1e-13), (piqp.KKTSolver.sparse_ldlt, 1e-11)


def minimise(program: SparseQuadratic, tolerance: float) -> Floats | None:
    """The solution, or None if the solver gives up."""
    for factorisation, regularisation in METHODS:
        solver = piqp.SparseSolver()
        settings = solver.settings
        settings.kkt_solver, settings.max_iter = factorisation, 120
        settings.eps_abs = settings.eps_duality_gap_abs = tolerance
        settings.eps_rel = settings.eps_duality_gap_rel = tolerance / 100
        settings.eps_primal_inf = settings.eps_dual_inf = 1e-12  # or steep slopes can pass for an unbounded ray
        settings.rho_init, settings.delta_init = 1e-9, 1e-7
        settings.reg_lower_limit, settings.reg_finetune_lower_limit = regularisation, regularisation / 100
        solver.setup(
            P=program.hessian,
            c=program.cost,
            A=program.equalities,
            b=np.zeros(program.equalities.shape[0]),
            G=program.inequalities,
            h_l=np.zeros(program.inequalities.shape[0]),
            x_l=program.lower,
            x_u=program.upper,
        )
        if solver.solve() == piqp.PIQP_SOLVED:
            return np.array(solver.result.x)
    return None
