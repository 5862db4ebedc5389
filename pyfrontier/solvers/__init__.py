"""Programs as plain records, and the back ends that solve them."""

from pyfrontier.solvers.programs import LinearBatch, LinearSolution, OneClassBatch, OneClassSolution, SparseQuadratic
from pyfrontier.solvers.solver import Solver

__all__ = ["LinearBatch", "LinearSolution", "OneClassBatch", "OneClassSolution", "Solver", "SparseQuadratic"]
