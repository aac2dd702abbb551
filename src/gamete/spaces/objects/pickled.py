"""Objects as bytes that only this process reads, and that never reach a file."""

import io
import pickle
from types import FunctionType
from typing import Any

import cloudpickle


class Pickles:
    """Classes and functions are not copied: the bytes have their places in a list."""

    def __init__(self) -> None:
        self._shared: list[Any] = []
        self._places: dict[Any, int] = {}

    def dumps(self, value: Any) -> bytes:
        try:
            _Pickler(file := io.BytesIO(), self).dump(value)
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(f"it cannot be copied ({error}): give encode and decode") from error
        return file.getvalue()

    def loads(self, data: bytes) -> Any:
        return _Unpickler(io.BytesIO(data), self._shared).load()

    def place_of(self, value: Any) -> int | None:
        if isinstance(value, type):
            key: Any = value
        elif type(value) is FunctionType and not _has_own_data(value):
            key = value.__code__, id(value.__globals__)  # One entry, however often it is made.
        else:
            return None
        if key not in self._places:
            self._places[key] = len(self._shared)
            self._shared.append(value)
        return self._places[key]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, pickles: Pickles) -> None:
        super().__init__(file)
        self._pickles = pickles

    def persistent_id(self, value: Any) -> int | None:
        return self._pickles.place_of(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: list[Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, place: int) -> Any:
        return self._shared[place]


def _has_own_data(function: FunctionType) -> bool:
    data = function.__closure__ or function.__defaults__ or function.__kwdefaults__
    return bool(data) and "<" in function.__qualname__  # A lambda, or one made in another function.
