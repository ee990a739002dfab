"""What runs return. All of it pickles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._checks import Floats
from ._options import OPTION_TABLE
from ._pauli_sum import PauliSum
from ._propagated_sum import PropagatedSum
from ._reports import StepReport, step_reports


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(StepReport):
    """The report of the last repeat.

    Attributes:
        steps: The reports of all repeats.
        norm_kept: The share of the observable's norm that truncation kept. The identity does not count.
        overlaps: With the option `overlap`, a row for each repeat and a column for each of its terms.
    """

    steps: tuple[StepReport, ...] = field(repr=False)
    norm_kept: float = field(repr=False)
    overlaps: Floats | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class PropagateResult(Result):
    """A result with the final sum.

    Attributes:
        sum: The observable after the last repeat, without the preparation.
        settings: What the run was asked to do, as a result file records it.
        gradient: That of a result file which `coset run --gradient` wrote.
    """

    sum: PropagatedSum = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    gradient: Floats | None = field(default=None, repr=False)

    @property
    def times(self) -> Floats | None:
        """For a result of `evolve`, the time at the end of each step."""
        time = self.settings["time"]
        return None if time is None else np.linspace(0, time, len(self.steps) + 1)[1:]


@dataclass(frozen=True, eq=False, kw_only=True)
class GradientResult(Result):
    """A result with the derivatives of its value.

    Attributes:
        parameters: The names of `circuit.parameters`, in their order. Those of a preparation come first.
        parameter_gradient: The derivative by each of them.
    """

    parameters: tuple[str, ...] = field(repr=False)
    parameter_gradient: Floats = field(repr=False)
    _gradient: Floats | None = field(repr=False)

    @property
    def gradient(self) -> Floats:
        """The derivative by each angle of each gate, in the order of the circuit with its definitions expanded.

        A Qiskit circuit with parameters has none, since it would pass for `parameter_gradient` in another order.
        """
        if self._gradient is None:
            raise AttributeError("use parameter_gradient, which follows circuit.parameters; gradient is by gate angle")
        return self._gradient


def result_fields(
    reports: list[_core.StepReport], observable: _core.PauliSum, overlaps: list[list[float]]
) -> dict[str, Any]:
    """The fields of a Result."""
    steps = step_reports(reports)
    return vars(steps[-1]) | {
        "steps": steps,
        "norm_kept": _core.norm_kept(observable, reports[-1]),
        "overlaps": np.array(overlaps) if overlaps else None,
    }


def settings_of(options: _core.Options, evolution: _core.Evolution | None, **inputs: Any) -> dict[str, Any]:
    """PropagateResult.settings: the options that a result file records, the evolution, and the `inputs`."""
    return {
        **{option.name: getattr(options, option.name) for option in OPTION_TABLE if option.is_saved},
        **inputs,
        "hamiltonian": evolution and PauliSum._of_native(evolution.hamiltonian),
        "time": evolution and evolution.time,
        "order": evolution and evolution.order,
    }
