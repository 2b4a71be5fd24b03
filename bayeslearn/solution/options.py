"""Where release 0.1.0 kept ``Options``. Its pickles of symbolic solutions and averages look here."""

from ..results.options import Options

__all__ = ["Options"]
