"""Reads a pickle without running code from it: objects come out as records of what the file says."""

import datetime
import pickle
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

#: Pickle's oldest protocols spell modules as Python 2 did, and NumPy 2 renamed one.
_SPELLINGS = {
    "__builtin__": "builtins",
    "copy_reg": "copyreg",
    "numpy.core.multiarray": "numpy._core.multiarray",
    "numpy.core.numeric": "numpy._core.numeric",
}
_RECORDED = re.compile(
    r"bayeslearn\..+|builtins\.object|numpy\.(dtype|ndarray|_core\.(multiarray\._reconstruct|numeric\._frombuffer))"
)
_VALUE_TYPES = (
    *(bytearray, bytes, complex, float, frozenset, range, set, tuple, Decimal, Fraction),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta, datetime.timezone),
)


class Record:
    """Stands in for an object. It keeps the name of its maker, the maker's arguments and the state."""

    name: str
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any) -> Self:
        record = super().__new__(cls)
        record.arguments = arguments
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state


def array_of(record: Record) -> NDArray[Any]:
    """The flat array that a record stands for."""
    if record.state is None:  # protocol 5
        return _from_bytes(record.arguments[1], record.arguments[0])
    return _from_bytes(record.state[2], record.state[4])


def _from_bytes(dtype: Record, data: bytes) -> NDArray[Any]:
    code = dtype.state[1] + dtype.arguments[0]
    if not re.fullmatch(r"[<>|=][biufcSU]\d+", code):
        raise InputError(f"it holds NumPy values of the type {code}, which are neither numbers nor text")
    return np.frombuffer(data, code)


def _reconstructor(cls: Any, base: Any, state: Any) -> Any:
    """How the protocols 0 and 1 make an object, from the value of its built-in base class."""
    if issubclass(cls, Record):
        return cls(*(state or ()))
    return object.__new__(cls) if state is None else type(state).__new__(cls, state)


def _name(maker: Any) -> str:
    return f"{maker.__module__}.{maker.__qualname__}"


_MAKERS: dict[str, Callable[..., Any]] = {
    **{_name(cls): cls for cls in _VALUE_TYPES},
    "builtins.xrange": range,
    "bayeslearn.reporting.text.LongFraction": Fraction,
    "copyreg._reconstructor": _reconstructor,
    "_codecs.encode": lambda text, _: text.encode("latin-1"),
    "numpy._core.multiarray.scalar": lambda dtype, data: _from_bytes(dtype, data)[0],
}


class Reader(pickle.Unpickler):
    """An unpickler that imports nothing, and calls only the makers of plain values and those ``allowed``."""

    def __init__(self, file: IO[bytes], allowed: Iterable[Any]) -> None:
        super().__init__(file)
        self._allowed = {_name(maker): maker for maker in allowed}

    def find_class(self, module: str, name: str) -> Any:
        name = f"{_SPELLINGS.get(module, module)}.{name}"
        if name in self._allowed:
            return self._allowed[name]
        if name in _MAKERS:  # wrapped, since a pickle can set attributes on whatever it is handed
            return lambda *arguments: _MAKERS[name](*arguments)
        if _RECORDED.fullmatch(name):
            return type("Record", (Record,), {"name": name})
        raise InputError(
            f"it would run {name}; if that makes your labels and you trust it, list it in allow="
        )
