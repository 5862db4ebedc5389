"""Reading tables as people save them."""

from pyfrontier.files.reader import read

__all__ = ["read"]
