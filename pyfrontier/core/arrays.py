"""Names for the arrays that the numerical code passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Rows = Ints | Bools | slice
Columns = dict[str, np.ndarray]  # named arrays with a row for each unit
