"""The functions that push an observable through a circuit."""

from collections.abc import Iterable, Mapping
from typing import Unpack

import numpy as np

from . import _core
from ._checks import is_aer_model, real, whole
from ._circuit_sources import CircuitLike, load_circuit, load_noise, trotter_step
from ._engine import Stored, engine
from ._options import Options, check_keywords, native_options
from ._parameters import by_name
from ._pauli_sum import PauliSum, SumLike
from ._problem import Problem
from ._propagated_sum import NO_GUIDED_SUM, AbsentSum, PropagatedSum
from ._qubits import read_vectors
from ._results import GradientResult, PropagateResult, Result, result_fields
from ._sum_sources import is_qiskit_operator, read_with_width


def _values_of(problem: Problem) -> list[Result]:
    circuit, observables, repeat = problem.circuit._native, problem.observables, problem.options.repeat
    reports = problem.run(
        lambda backend, watch: backend.expectation_values(circuit, observables, problem.options, watch)
    )
    return [
        Result(**result_fields(steps, observable, repeat))
        for steps, observable in zip(reports, observables, strict=True)
    ]


def expectation(circuit: CircuitLike, observable: SumLike, **options: Unpack[Options]) -> Result:
    """The expectation value of `observable` after `circuit`, as a result with `value` and its `uncertainty`.

    Args:
        circuit: Qiskit's QuantumCircuit, Stim's Circuit, a Circuit, or a file or a text in OpenQASM or Stim's format.
        observable: Text such as "0.5 X0 Y3 - 2 Z1", a SparsePauliOp, or anything else that PauliSum takes. With a Stim
            circuit, also a detector such as "D3" or a logical observable such as "L0".
        options: Above all `cutoff`: after each gate, terms with a coefficient no larger are dropped. Deep circuits
            need one far above the default of 1e-12, which `converge` chooses. `coset.Options` lists the others.

    Raises:
        InputError: A file or text is wrong.
        MemoryBudgetExceeded: The sum does not fit. The message suggests a cutoff.
    """
    check_keywords("expectation", options)
    return _values_of(Problem(circuit, [observable], options))[0]


def listed_observables(observables: Iterable[SumLike], function_for_one: str) -> list[SumLike]:
    if isinstance(observables, str | Mapping | PauliSum | PropagatedSum) or is_qiskit_operator(observables):
        raise TypeError(f"observables must be a list of sums; for one sum, use {function_for_one}")
    return list(observables)


def expectation_values(
    circuit: CircuitLike, observables: Iterable[SumLike], **options: Unpack[Options]
) -> list[Result]:
    """`expectation` for each observable in turn. The circuit is converted and planned once."""
    check_keywords("expectation_values", options)
    return _values_of(Problem(circuit, listed_observables(observables, "expectation"), options))


def propagate(circuit: CircuitLike, observable: SumLike, **options: Unpack[Options]) -> PropagateResult:
    """`expectation`, with the final sum kept as `sum` of the result."""
    check_keywords("propagate", options)
    if options.get("rule") == "guided":
        raise ValueError(f"propagate cannot be combined with rule='guided': {NO_GUIDED_SUM}. Use expectation")
    return _propagate(Problem(circuit, [observable], options), options)


def _propagate(problem: Problem, options: Options) -> PropagateResult:
    def work(backend: _core.Backend, watch: _core.Watch) -> tuple[list[_core.StepReport], Stored]:
        reports, terms = backend.propagate(problem.circuit._native, problem.observables[0], problem.options, watch)
        return reports, Stored(terms, options.get("communicator") is not None)

    reports, stored = problem.run(work)
    fields = result_fields(reports, problem.observables[0], problem.options.repeat)
    if problem.options.rule == "guided":
        return PropagateResult(**fields, sum=AbsentSum(problem.last.qubits), settings=problem.settings())
    needs_order = problem.is_beside_qiskit or options.get("qubit_order") == "right"
    dropped = fields["dropped_l1"], fields["dropped_l2"]
    terms = PropagatedSum(stored, fields["terms"], problem.last.qubits, dropped, needs_order, *problem.last[1:])
    return PropagateResult(**fields, sum=terms, settings=problem.settings())


def check_derivatives(problem: Problem) -> None:
    for name in (name for conversion in problem.conversions for name in conversion.delay_parameters):
        raise ValueError(
            f"there is no derivative by {name!r}, which sets the noise of a delay; give it a value with "
            "circuit.assign_parameters"
        )


def differentiate(circuit: CircuitLike, observable: SumLike, **options: Unpack[Options]) -> GradientResult:
    """`expectation`, with the derivatives by `circuit.parameters` as `parameter_gradient` of the result.

    With a cutoff they converge more slowly than the value. They cannot be combined with `dense_gates`, `max_terms`,
    `raise_cutoff`, `overlap`, `checkpoint` or the Schrodinger direction.
    """
    check_keywords("differentiate", options, without=["overlap"])
    problem = Problem(circuit, [observable], options)
    check_derivatives(problem)
    native, terms = problem.circuit._native, problem.observables[0]
    reports, by_angle, by_parameter = problem.run(
        lambda backend, watch: backend.differentiate(native, terms, problem.options, watch)
    )
    return GradientResult(
        **result_fields(reports, terms, problem.options.repeat),
        parameters=problem.binding.names,
        parameter_gradient=problem.binding.gradient(by_parameter),
        _gradient=None if problem.conversions and problem.binding.names else np.array(by_angle),
    )


def _evolution_qubits(terms: PauliSum, options: Options, budget: int | None) -> int:
    widths = [terms.qubits]
    if (state := options.get("state")) is not None:
        widths.append(len(read_vectors(state, "left", False)))
    if (prepare := options.get("prepare")) is not None:
        given = options.get("parameters")
        named = by_name(given) if isinstance(given, Mapping) else {}
        noise = load_noise(options.get("noise"), budget)
        widths.append(load_circuit(prepare, "the preparation", noise, named, options.get("u_phase"), budget).qubits)
    return max(widths)


def evolution_problem(
    hamiltonian: SumLike,
    observables: list[SumLike],
    time: float,
    steps: int,
    order: int,
    group_terms: bool,
    qubits: int | None,
    options: Options,
) -> tuple[Problem, PauliSum]:
    """The repeats of a Trotter step, and the terms of the Hamiltonian in the order that they act."""
    if is_aer_model(options.get("noise")):
        raise TypeError("an Aer NoiseModel needs a QuantumCircuit; give a noise file whose rules name 'rotation'")
    repeat = whole("steps", steps, 1)
    limits = native_options(options)
    limits.add_default_budget()
    budget = limits.memory_budget
    read, own_width = read_with_width(hamiltonian, "the Hamiltonian", options.get("qubit_order"), budget=budget)
    terms = PauliSum._of(read)
    width = (own_width or _evolution_qubits(terms, options, budget)) if qubits is None else whole("qubits", qubits)
    if (widest := max(width, terms.qubits)) > _core.max_file_qubits:
        raise ValueError(f"the evolution has {widest:,} qubits, but the limit is {_core.max_file_qubits:,}")
    if group_terms:
        native, backend = terms._terms.to_real("the Hamiltonian"), options.get("backend")
        terms = PauliSum._of_native(
            engine.compute(
                lambda on: on.in_group_order(native, budget, "the Hamiltonian"), backend, options.get("threads")
            )
        )
    step = trotter_step(terms, width, time / repeat, order)
    return Problem(step, observables, options | {"repeat": repeat}, is_qiskit_operator(hamiltonian)), terms


def evolve(
    hamiltonian: SumLike,
    observable: SumLike,
    *,
    time: float,
    steps: int,
    order: int = 2,
    group_terms: bool = False,
    qubits: int | None = None,
    **options: Unpack[Options],
) -> PropagateResult:
    """Follows `observable` under exp(-i time hamiltonian), in `steps` Trotter steps with a report for each.

    The uncertainty covers truncation only. To include the Trotter error, call `converge` with `time` and no `steps`.

    Args:
        order: That of the product formula: 1, 2 or 4.
        group_terms: Whether the terms act in the order of their commuting groups, and not as they are given. That is
            faster, and changes the Trotter error.
        qubits: By default those of a Qiskit operator or of dense labels, or else up to the last that the Hamiltonian
            acts on, and any more that the state or the preparation has.
        options: Those of `propagate`, but for `repeat`.
    """
    check_keywords("evolve", options, without=["repeat"])
    whole_time = real("time", time)
    problem, terms = evolution_problem(
        hamiltonian, [observable], whole_time, steps, order, group_terms, qubits, options
    )
    result = _propagate(problem, options)
    result.settings.update(hamiltonian=terms.real(), time=whole_time, order=order)
    return result
