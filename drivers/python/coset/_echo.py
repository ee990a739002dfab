"""The operator Loschmidt echo. simulation/run/echo samples it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy.typing as npt

from . import _core
from ._checks import QubitOrder, UPhase, real, whole
from ._circuit_sources import CircuitLike
from ._options import Options
from ._pauli_sum import SumLike
from ._problem import Problem, ends
from ._qubits import Layout


@dataclass(frozen=True, kw_only=True)
class EchoRun:
    """All samples of an echo that had one limit on their terms.

    Attributes:
        terms: A sum that grows beyond this many terms is split, and the sample goes on with one part.
        samples: Their number.
        value: Their mean.
        sampling_error: The standard error of that mean.
        interference: The part of the value that comes from the kick turning one string of the sum into another.
        splits: How many splits of a sample have parted strings that a later gate could have brought together.
        norm_kept: The mean share of the squared norm that the cutoff has left to a sample.
        seconds: The time of all.
    """

    terms: int
    samples: int
    value: float
    sampling_error: float
    interference: float
    splits: float
    norm_kept: float
    seconds: float


@dataclass(frozen=True, repr=False, kw_only=True)
class Echo:
    """The result of `echo`.

    Attributes:
        value: That of the last run.
        uncertainty: How far sampling and the limit on terms may have moved it from the exact one.
        uncertainty_kind: "bound", "estimate" or "range".
        tolerance_met: Whether the uncertainty is within the tolerance, or None if there was none.
        runs: By rising limit on terms.
        rotations: Those of U that are left between the observable and the kick.
        kick_rotations: Those of the kick. If it has most, the circuit is no mirror image of itself.
        seconds: The time of all runs.
    """

    value: float
    uncertainty: float
    uncertainty_kind: Literal["bound", "estimate", "range"]
    tolerance_met: bool | None = None
    runs: tuple[EchoRun, ...]
    rotations: int
    kick_rotations: int
    seconds: float

    def __repr__(self) -> str:
        value = _core.value_text(self.value, self.uncertainty)
        return f"Echo(value={value}, uncertainty_kind={self.uncertainty_kind!r})"


def _settings(
    tolerance: float | None, max_seconds: float | None, terms: int | None, samples: int | None, seed: int
) -> _core.EchoOptions:
    if terms is not None and max_seconds is not None:
        raise ValueError("terms and samples make one run, which has no max_seconds")
    settings = _core.EchoOptions()
    settings.tolerance = None if tolerance is None else real("tolerance", tolerance)
    if max_seconds is not None:
        settings.max_seconds = max_seconds if max_seconds == math.inf else real("max_seconds", max_seconds)
    settings.terms = None if terms is None else whole("terms", terms, 1)
    settings.samples = None if samples is None else whole("samples", samples, 1)
    settings.seed = whole("seed", seed, 0)
    return settings


def echo(
    circuit: CircuitLike,
    observable: SumLike,
    *,
    tolerance: float | None = None,
    max_seconds: float | None = None,
    terms: int | None = None,
    samples: int | None = None,
    seed: int = 0,
    parameters: "Mapping[Any, Any] | npt.ArrayLike | None" = None,
    qubit_order: QubitOrder | None = None,
    layout: Layout | None = None,
    u_phase: UPhase | None = None,
    memory_budget: int | str | None = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Echo:
    """The operator Loschmidt echo tr(O C^H O C) / 2^n of an observable O under a unitary circuit C.

    For one Pauli string, that is its own coefficient after the circuit. The circuit should be some U, a kick, and U
    undone. This finds those parts, and takes samples of the terms of U O U^H, with a limit on their number that rises
    for as long as the time allows.

    Args:
        circuit: As for `expectation`, as are the observable and the keywords from `parameters` on.
        tolerance: Ends once the uncertainty is no larger.
        max_seconds: The limit for the call. The default is 10.
        terms: With `samples`, makes just one run, whose samples are split at this many terms. Its uncertainty is a
            bound or the range.
        samples: The number of samples of that run.
        seed: A sample depends only on this, its number and its limit on terms.
    """
    settings = _settings(tolerance, max_seconds, terms, samples, seed)
    options: Options = {
        "parameters": parameters,
        "qubit_order": qubit_order,
        "layout": layout,
        "u_phase": u_phase,
        "memory_budget": memory_budget,
        "backend": backend,
        "threads": threads,
    }
    problem = Problem(circuit, [observable], options)
    start, end = ends(problem.circuit, options)
    start.check_continues(end, "the circuit of an echo")
    problem.advice = None
    gates, strings = problem.circuit._native, problem.observables[0]
    native = problem.run(lambda on, watch: on.echo(gates, strings, settings, problem.options, watch))
    return Echo(
        value=native.value,
        uncertainty=native.uncertainty,
        uncertainty_kind=native.uncertainty_kind,
        tolerance_met=None if tolerance is None else native.uncertainty <= tolerance,
        runs=tuple(EchoRun(**{one.name: getattr(run, one.name) for one in fields(EchoRun)}) for run in native.runs),
        rotations=native.rotations,
        kick_rotations=native.kick_rotations,
        seconds=native.seconds,
    )
