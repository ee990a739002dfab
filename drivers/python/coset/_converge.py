"""Repeats a run at falling cutoffs."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Unpack

from . import _core
from ._checks import listed, real
from ._circuit_sources import CircuitLike
from ._errors import MemoryBudgetExceeded
from ._options import OPTION_TABLE, Options, check_keywords
from ._pauli_sum import SumLike
from ._problem import Problem
from ._reports import native_report
from ._results import Result
from ._runs import values_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Convergence(Result):
    """The last run of a ladder of cutoffs.

    Attributes:
        runs: All of them, by falling cutoff.
        ended_by: Why that was the last: it was "exact"; the "tolerance" or the "time" was reached; the next run outgrew
            the "memory"; or there were no more "cutoffs".
    """

    runs: tuple[Result, ...] = field(repr=False)
    ended_by: Literal["exact", "tolerance", "time", "memory", "cutoffs"]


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
    refused = [option.name for option in OPTION_TABLE if option.not_in_ladder]
    check_keywords("converge", options, without=[*refused, "checkpoint"])
    problem = Problem(circuit, [observable], options)
    problem.advice = None
    given = [] if cutoffs is None else [real("a cutoff", cutoff) for cutoff in listed("cutoffs", cutoffs)]
    if cutoffs is not None and (not given or given[-1] < 0 or any(b >= a for a, b in itertools.pairwise(given))):
        raise ValueError(f"cutoffs must be falling numbers such as [1e-3, 1e-4], not {given}")
    for name, limit in (("tolerance", tolerance), ("max_seconds", max_seconds)):
        if limit is not None and not limit >= 0:
            raise ValueError(f"{name} must be 0 or more, not {limit}")

    ladder = _core.Ladder(problem.observables[0], given, tolerance, max_seconds)
    runs: list[Result] = []
    while (cutoff := ladder.next_cutoff()) is not None:
        problem.options.cutoff = cutoff
        try:
            runs += values_of(problem)
        except MemoryBudgetExceeded:
            if not runs:
                raise
            ladder.end_at_budget()
        else:
            ladder.add(native_report(runs[-1]))
    return Convergence(**vars(runs[-1]), runs=tuple(runs), ended_by=ladder.ended_by())
