"""Pauli propagation: expectation values of quantum circuits on hundreds of qubits.

>>> import coset
>>> circuit = coset.Circuit(2).add("h", [0]).add("cx", [0, 1])
>>> coset.expectation(circuit, "Z0 Z1").value
1.0

`expectation` also takes circuits and operators of Qiskit, Stim, Cirq, pytket, PennyLane and OpenFermion, and files.
`coset.qiskit` has an EstimatorV2, and `coset.plot` draws results.
"""

from . import _core, plot
from ._algebra import (
    SumNorms,
    WeightClass,
    commutator,
    commuting_groups,
    merge_terms,
    multiply,
    norms,
    overlap,
    spectrum,
    to_sparse_matrix,
)
from ._backpropagation import Backpropagation, backpropagate
from ._channel import Channel
from ._circuit import Circuit
from ._circuit_sources import parse_circuit, read_circuit, to_circuit, trotter_step
from ._converge import Convergence, Rung, converge, converge_values
from ._echo import Echo, EchoRun, echo
from ._engine import built_backends
from ._errors import DriftWarning, InputError, MemoryBudgetExceeded
from ._evolution import evolve
from ._expression import Expression
from ._options import Options
from ._pauli_sum import PauliSum
from ._propagated_sum import PropagatedSum
from ._reports import ExchangeReport, Progress, StepReport
from ._result_file import read_result, write_result
from ._results import GradientResult, PropagateResult, Result
from ._runs import differentiate, expectation, expectation_values, propagate
from ._surrogate import Surrogate, read_surrogate, record
from ._sweep import Sweep, read_sweep, sweep

__version__: str = _core.version

__all__ = [
    "Backpropagation",
    "Channel",
    "Circuit",
    "Convergence",
    "DriftWarning",
    "Echo",
    "EchoRun",
    "ExchangeReport",
    "Expression",
    "GradientResult",
    "InputError",
    "MemoryBudgetExceeded",
    "Options",
    "PauliSum",
    "Progress",
    "PropagateResult",
    "PropagatedSum",
    "Result",
    "Rung",
    "StepReport",
    "SumNorms",
    "Surrogate",
    "Sweep",
    "WeightClass",
    "backpropagate",
    "built_backends",
    "commutator",
    "commuting_groups",
    "converge",
    "converge_values",
    "differentiate",
    "echo",
    "evolve",
    "expectation",
    "expectation_values",
    "merge_terms",
    "multiply",
    "norms",
    "overlap",
    "parse_circuit",
    "plot",
    "propagate",
    "read_circuit",
    "read_result",
    "read_surrogate",
    "read_sweep",
    "record",
    "spectrum",
    "sweep",
    "to_circuit",
    "to_sparse_matrix",
    "trotter_step",
    "write_result",
]

# Pickles and tracebacks then use the public names, which stay when a private module moves.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
