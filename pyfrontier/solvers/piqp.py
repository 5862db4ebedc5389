"""The PIQP back end, for sparse quadratic programs. On those of convex regression it is faster than Clarabel."""

import numpy as np
import piqp

from pyfrontier.core.arrays import Floats
from pyfrontier.solvers.programs import SparseQuadratic


def minimise(program: SparseQuadratic, tolerance: float) -> Floats | None:
    """The solution, or None if the solver gives up."""
    # Eliminating the inequalities first is the faster way, and the whole system the steadier.
    for factorisation in (piqp.KKTSolver.sparse_ldlt_ineq_cond, piqp.KKTSolver.sparse_ldlt):
        solver = piqp.SparseSolver()
        settings = solver.settings
        settings.kkt_solver, settings.max_iter = factorisation, 120
        settings.eps_abs = settings.eps_duality_gap_abs = tolerance
        settings.eps_rel = settings.eps_duality_gap_rel = tolerance / 100
        # The programs always have a solution, but steep slopes can pass for a ray, and slow the proximal steps.
        settings.eps_primal_inf = settings.eps_dual_inf = 1e-12
        settings.rho_init, settings.delta_init = 1e-9, 1e-7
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
