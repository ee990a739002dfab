"""What a run reports as it goes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from . import _core


@dataclass(frozen=True)
class Progress:
    """Where a run stands: the repeats that are done, the share of all gates, and the terms in the sum."""

    steps_done: int
    fraction: float
    terms: int


@dataclass(frozen=True)
class ExchangeReport:
    """What the ranks of a run have sent each other, summed over them. It is all 0 on one rank.

    `fullest_rank` is the most terms that one rank holds, and each time is that of the slowest rank.
    """

    bytes_sent: int
    rows_sent: int
    rows_exported: int
    rows_premerged: int
    fallbacks: int
    rounds: int
    fullest_rank: int
    packing_seconds: float
    premerge_seconds: float
    waiting_seconds: float
    receiving_seconds: float


@dataclass(frozen=True)
class StepReport:
    """Where a run stands after a whole number of repeats. All but `value` and `terms` count from its start.

    Attributes:
        value: The expectation value.
        terms: The terms in the sum.
        dropped_l1: The sum of the magnitudes of all coefficients dropped. It bounds the truncation error of the
            value, but on deep runs it is too large to say anything. In the Schrodinger direction, it is multiplied
            by what resets and damping can make of them.
        dropped_l2: The root of the sum of their squares.
        seconds: The time of planning and propagation.
        peak_bytes: The most that counted against the budget of the memory where the terms lie.
        cutoff: The one in force, which differs from the one asked for only under `raise_cutoff`.
        exchange: What the ranks have sent each other.
    """

    value: float
    terms: int
    dropped_l1: float
    dropped_l2: float
    seconds: float
    peak_bytes: int
    cutoff: float
    exchange: ExchangeReport = field(repr=False)


def step_reports(natives: Iterable[_core.StepReport]) -> tuple[StepReport, ...]:
    return tuple(StepReport(*native.fields(), ExchangeReport(*native.exchange_fields())) for native in natives)


def native_report(step: StepReport) -> _core.StepReport:
    """The reverse of `step_reports` for one report, but without `exchange`."""
    return _core.StepReport(
        step.value, step.terms, step.dropped_l1, step.dropped_l2, step.seconds, step.peak_bytes, step.cutoff
    )
