"""The command line: read a file, call the library, print the summary, save the result."""

from pyfrontier.cli.run import main

__all__ = ["main"]
