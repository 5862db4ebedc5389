"""`python -m pyfrontier`."""

import sys

from pyfrontier.cli import main

if __name__ == "__main__":
    sys.exit(main())
