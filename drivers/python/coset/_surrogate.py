"""Records a run once, and replays it at other values of the parameters."""

import os
import tempfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, Unpack

import numpy as np
import numpy.typing as npt

from . import _core
from ._checks import Floats, counted, real
from ._circuit_sources import CircuitLike
from ._engine import engine
from ._errors import DriftWarning, warn, writing_a_file
from ._options import Options, check_keywords
from ._parameters import by_name, in_order
from ._pauli_sum import SumLike
from ._problem import Problem, run_watched
from ._runs import check_derivatives

T = TypeVar("T")
Values: TypeAlias = Mapping[Any, Any] | npt.ArrayLike

_NO_GRADIENT = np.empty(0)
_DRIFTED = "an angle has moved further from the recording than its radius, so the surrogate records again"


class Surrogate:
    """An expectation value as a function of the parameters. `record` makes one.

    Values are a list in the order of `parameters`, or a dict by name. Where they have drifted too far from a recording
    with a cutoff, it gives a DriftWarning and records again there. It can be pickled.
    """

    def __init__(self, native: Any, options: Options) -> None:
        if not isinstance(native, _core.Surrogate):
            raise TypeError("make a Surrogate with coset.record or coset.read_surrogate")
        self._native = native
        self._names = tuple(name for name, _ in native.parameters())
        self._options = options
        self._lock = threading.RLock()

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters, in the order that values and derivatives have."""
        return self._names

    @property
    def size(self) -> int:
        """The number of products and sums in a replay. Time and memory are in proportion to it."""
        with self._lock:
            return self._native.size()

    @property
    def recordings(self) -> int:
        """How often it has recorded."""
        with self._lock:
            return self._native.recordings()

    def value(self, values: Values) -> float:
        """The expectation value."""
        return self._replay(self._one_set(values), _NO_GRADIENT)

    def value_and_gradient(self, values: Values) -> tuple[float, Floats]:
        """The value and its exact derivatives, as `scipy.optimize.minimize` takes them with `jac=True`."""
        numbers = self._one_set(values)
        gradient = np.empty(len(numbers))
        return self._replay(numbers, gradient), gradient

    def values(self, sets: npt.ArrayLike) -> Floats:
        """The value for each row of `sets`, from all threads or the GPU."""
        return self._replay_batch(sets, False)[0]

    def values_and_gradients(self, sets: npt.ArrayLike) -> tuple[Floats, Floats]:
        """`values`, and a row of derivatives for each."""
        values, gradients = self._replay_batch(sets, True)
        return values, gradients.reshape(len(values), len(self._names))

    def uncertainty(self, values: Values) -> float:
        """How far truncation may have moved `value` from the exact one. This takes a whole run."""
        numbers = self._one_set(values)
        with self._lock:
            self._replay(numbers, _NO_GRADIENT)
            return self._run(lambda backend, watch: self._native.uncertainty(backend, numbers, watch))

    def drift(self, values: Values) -> float:
        """The furthest that an angle has moved, in units of the radius. It is 0 if the recording holds everywhere."""
        with self._lock:
            return self._native.drift(self._one_set(values))

    def record_again(self, values: Values) -> None:
        """Records at these values, however near they are."""
        numbers = self._one_set(values)
        self._run(lambda _, watch: self._native.record_again(numbers, watch))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes an HDF5 file for `read_surrogate`. Raises OSError if that fails, and leaves an old file whole."""
        with self._lock, writing_a_file():
            engine.call(lambda: _core.write_surrogate(file, self._native))

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "surrogate.h5"))
            return _of_bytes, (file.read_bytes(),)

    def __repr__(self) -> str:
        return f"<Surrogate of {counted(len(self._names), 'parameter')}, of size {self.size:,}>"

    def _one_set(self, values: Values) -> Floats:
        if not isinstance(values, np.ndarray) and isinstance(values, Mapping):
            return in_order(by_name(values), self._names)
        numbers = np.asarray(values)
        if numbers.ndim != 1 or numbers.dtype.kind not in "iuf":
            advice = "; for many sets, use values or values_and_gradients" if numbers.ndim == 2 else ""
            raise TypeError(f"the values must be a dict, or a list with a real number for each parameter{advice}")
        return np.array(numbers, np.float64)

    def _replay(self, numbers: Floats, gradient: Floats) -> float:
        with self._lock:
            while (value := self._try_replay(numbers, gradient)) is None:
                warn(_DRIFTED, DriftWarning)
                self.record_again(numbers)
            return value

    def _try_replay(self, numbers: Floats, gradient: Floats) -> float | None:
        """None if it would have to record first."""
        if numbers.size == 0 or not self._native.gains_from(engine.running_threads):
            return self._native.try_replay(numbers, gradient)
        if self._native.drift(numbers) > 1:
            return None
        values, gradient[:] = self._run(
            lambda backend, watch: self._native.replay(backend, numbers, gradient.size > 0, watch)
        )
        return float(values[0])

    def _replay_batch(self, sets: npt.ArrayLike, with_gradients: bool) -> tuple[Floats, Floats]:
        numbers = np.asarray(sets)
        if numbers.ndim != 2 or numbers.dtype.kind not in "iuf":
            raise TypeError("the sets must be a matrix of real numbers, with a row for each set")
        if numbers.shape[1] != len(self._names):
            got = counted(numbers.shape[1], "value")
            raise ValueError(f"the surrogate has {counted(len(self._names), 'parameter')}, but each set has {got}")
        if numbers.size == 0:
            return np.full(len(numbers), self.value([]) if len(numbers) else 0), np.empty(0)
        flat = np.ascontiguousarray(numbers, np.float64).ravel()
        with self._lock:
            before = self.recordings
            results = self._run(lambda backend, watch: self._native.replay(backend, flat, with_gradients, watch))
            if self.recordings > before:
                warn(_DRIFTED, DriftWarning)
            return results

    def _run(self, work: Callable[[_core.Backend, _core.Watch], T]) -> T:
        with self._lock:
            try:
                return run_watched(work, self._options)
            except BaseException:
                engine.call(lambda: None)  # the work must have left the surrogate before anything else uses it
                raise


def record(circuit: CircuitLike, observable: SumLike, *, radius: float = 0.1, **options: Unpack[Options]) -> Surrogate:
    """Records the paths from `observable` to the start state, for replays at other `parameters`.

    Under `max_weight`, `max_length` or `max_support` alone, the recording holds at all angles.

    Args:
        radius: Under a `cutoff`, the recording keeps the terms that would pass it once the angles have moved by about
            this many radians, and holds until one has moved further.
        options: Those of `differentiate`, without `communicator` and `on_step`.
    """
    check_keywords("record", options, without=["overlap", "correlator", "communicator", "on_step", "checkpoint"])
    problem = Problem(circuit, [observable], options)
    check_derivatives(problem)
    problem.advice = None
    source = problem.circuit._native, problem.observables[0], problem.options, real("radius", radius)
    parameters, formulas = problem.binding.named_values(), problem.binding.formulas()
    native = problem.run(lambda _, watch: _core.record(*source, parameters, formulas, watch))
    kept: Any = {name: options.get(name) for name in ("backend", "threads", "progress", "on_progress")}
    return Surrogate(native, kept)


def read_surrogate(file: str | os.PathLike[str], *, backend: str | None = None) -> Surrogate:
    """Reads what `Surrogate.save` wrote. Raises InputError if the file is of another kind or damaged."""
    engine.backend_name(backend)
    return Surrogate(engine.call(lambda: _core.read_surrogate(file)), {"backend": backend})


def _of_bytes(content: bytes) -> Surrogate:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "surrogate.h5")).write_bytes(content)
        return read_surrogate(file)
