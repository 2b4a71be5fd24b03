"""Where release 0.1.0 kept ``Sweep``. Its pickles look here, and ``Solution`` sends them to ``load``."""

from .result import Solution as Sweep

__all__ = ["Sweep"]
