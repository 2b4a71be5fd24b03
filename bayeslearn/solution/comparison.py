"""Where release 0.1.0 kept ``Comparison``. Its pickles look here, and ``Solution`` sends them to ``load``."""

from .result import Solution as Comparison

__all__ = ["Comparison"]
