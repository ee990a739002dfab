"""Repeats a run at falling cutoffs."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, Unpack

from ._checks import listed, real
from ._circuit_sources import CircuitLike
from ._errors import MemoryBudgetExceeded
from ._options import Options, check_keywords
from ._pauli_sum import SumLike
from ._problem import Problem
from ._results import ObservableSize, Result
from ._runs import values_of

_Ending: TypeAlias = Literal["exact", "tolerance", "time", "memory", "cutoffs"]

_DEFAULT_SECONDS = 10
_ROUNDING = 1e-12  # as a share of the observable's L1 norm


@dataclass(frozen=True, eq=False, kw_only=True)
class Convergence(Result):
    """The last run of a ladder of cutoffs.

    Attributes:
        runs: All of them, by falling cutoff.
        ended_by: Why that was the last: it was "exact"; the "tolerance" or the "time" was reached; the next run outgrew
            the "memory"; or there were no more "cutoffs".
    """

    runs: tuple[Result, ...] = field(repr=False)
    ended_by: _Ending


def _default_cutoffs(largest: float) -> list[float]:
    top = math.floor(math.log10(largest)) if largest > 0 else 0
    return [float(f"{digit}e{top - decade}") for decade in range(2, 13) for digit in (3, 1)][1:]


def _has_settled(runs: list[Result], tolerance: float) -> bool:
    if runs[-1].dropped_l1 <= tolerance:
        return True
    # A value of 0 stays put for as long as the cutoff drops every term that counts.
    pairs = itertools.pairwise(run.value for run in runs[-3:])
    return len(runs) > 2 and all(after != 0 and abs(after - before) <= tolerance for before, after in pairs)


def converge(
    circuit: CircuitLike,
    observable: SumLike,
    *,
    cutoffs: Iterable[float] | None = None,
    tolerance: float | None = None,
    max_seconds: float | None = None,
    **options: Unpack[Options],
) -> Convergence:
    """Repeats `expectation` at falling cutoffs. Trust the digits that have stopped changing.

    Args:
        cutoffs: The ladder. The default is 1e-2, 3e-3, 1e-3 and so on to 1e-12, times the power of ten of the
            observable's largest coefficient, and ends once a run drops nothing beyond rounding.
        tolerance: Ends once the value has changed by at most this twice in a row, or once `dropped_l1` is at most this.
        max_seconds: Ends after a run that took longer. The default is 10, and with `cutoffs` no limit.
        options: Those of `expectation`, but for `cutoff`, `max_terms`, `raise_cutoff` and `checkpoint`.
    """
    check_keywords("converge", options, without=["cutoff", "max_terms", "raise_cutoff", "checkpoint"])
    problem = Problem(circuit, [observable], options)
    size = ObservableSize.of(problem.observables[0])
    if cutoffs is None:
        ladder = _default_cutoffs(size.largest)
    else:
        ladder = [real("a cutoff", cutoff) for cutoff in listed("cutoffs", cutoffs)]
    if not ladder or ladder[-1] < 0 or any(after >= before for before, after in itertools.pairwise(ladder)):
        raise ValueError(f"cutoffs must be falling numbers such as [1e-3, 1e-4], not {ladder}")
    for name, limit in (("tolerance", tolerance), ("max_seconds", max_seconds)):
        if limit is not None and not limit >= 0:
            raise ValueError(f"{name} must be 0 or more, not {limit}")
    if max_seconds is None:
        max_seconds = _DEFAULT_SECONDS if cutoffs is None else math.inf

    runs: list[Result] = []

    def ended_by(reason: _Ending) -> Convergence:
        return Convergence(**vars(runs[-1]), runs=tuple(runs), ended_by=reason)

    for cutoff in ladder:
        problem.options.cutoff = cutoff
        try:
            runs += values_of(problem)
        except MemoryBudgetExceeded:
            if not runs:
                raise
            return ended_by("memory")
        if cutoffs is None and runs[-1].dropped_l1 <= _ROUNDING * size.l1:
            return ended_by("exact")
        if tolerance is not None and _has_settled(runs, tolerance):
            return ended_by("tolerance")
        if runs[-1].seconds > max_seconds:
            return ended_by("time")
    return ended_by("cutoffs")
