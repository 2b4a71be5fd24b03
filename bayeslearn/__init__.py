"""Exact Bayesian inference for social learning on networks.

The public names are listed in ``__init__.pyi`` and load on first use.
"""

import lazy_loader

_public, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version  # slower to import than this whole package

        return version(__name__)
    return _public(name)
