"""What runs return. All of it pickles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._checks import Floats
from ._options import OPTION_TABLE
from ._pauli_sum import PauliSum
from ._propagated_sum import PropagatedSum
from ._reports import StepReport, native_report, step_reports


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(StepReport):
    """The report of the last repeat.

    Attributes:
        steps: The reports of all repeats. A guided run has only that of the last.
        first_step: The number of the first of them, counted from 1.
        norm_kept: The share of the observable's norm that truncation kept. The identity does not count. Under
            noise, it is the least share that the sum can have of the norm that it would have without truncation.
        overlaps: With the option `overlap`, a row for each repeat and a column for each of its terms.
        overlap_uncertainty: The uncertainty of each overlap.
        overlap_uncertainty_kind: The kind of each, as a string.
    """

    steps: tuple[StepReport, ...] = field(repr=False)
    norm_kept: float = field(repr=False)
    first_step: int = field(default=1, repr=False)
    overlaps: Floats | None = field(default=None, repr=False)
    overlap_uncertainty: Floats | None = field(default=None, repr=False)
    overlap_uncertainty_kind: npt.NDArray[np.str_] | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PropagateResult(Result):
    """A result with the final sum.

    Attributes:
        sum: The observable after the last repeat, without the preparation. That of a guided run refuses any use.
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
        return None if time is None else np.linspace(0, time, self.first_step + len(self.steps))[self.first_step :]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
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


def result_fields(reports: list[_core.StepReport], observable: _core.PauliSum, repeat: int) -> dict[str, Any]:
    """The fields of a Result, for a run of `repeat` steps."""
    steps = step_reports(reports)
    fields = vars(steps[-1]) | {
        "steps": steps,
        "first_step": repeat - len(steps) + 1,
        "norm_kept": _core.norm_kept(observable, reports[-1]),
    }
    if not reports[-1].overlaps:
        return fields
    values, uncertainties, kinds = [], [], []
    for report in reports:
        value, uncertainty, kind = zip(*report.overlaps, strict=True)
        values.append(np.array(value))
        uncertainties.append(np.array(uncertainty))
        kinds.append(np.array([one.name for one in kind]))
    return fields | {
        "overlaps": np.array(values),
        "overlap_uncertainty": np.array(uncertainties),
        "overlap_uncertainty_kind": np.array(kinds),
    }


def native_reports(result: Result) -> list[_core.StepReport]:
    """The reverse of `result_fields`: the library's reports, with their overlaps."""
    natives = [native_report(step) for step in result.steps]
    if result.overlaps is None:
        return natives
    uncertainties, kinds = result.overlap_uncertainty, result.overlap_uncertainty_kind
    if uncertainties is None or kinds is None:
        uncertainties, kinds = np.full(result.overlaps.shape, np.nan), np.full(result.overlaps.shape, "none")
    for native, *row in zip(natives, result.overlaps, uncertainties, kinds, strict=True):
        native.overlaps = [
            (float(value), float(error), _core.UncertaintyKind[kind]) for value, error, kind in zip(*row, strict=True)
        ]
    return natives


def settings_of(options: _core.Options, evolution: _core.Evolution | None, **inputs: Any) -> dict[str, Any]:
    """PropagateResult.settings: the options that a result file records, the evolution, and the `inputs`."""
    return {
        **{option.name: getattr(options, option.name) for option in OPTION_TABLE if option.is_saved},
        **inputs,
        "overlap_strings": PauliSum._of_native(options.overlap_strings) or None,
        "hamiltonian": evolution and PauliSum._of_native(evolution.hamiltonian),
        "time": evolution and evolution.time,
        "order": evolution and evolution.order,
    }
