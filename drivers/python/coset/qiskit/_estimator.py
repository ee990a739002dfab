"""Qiskit's EstimatorV2 interface."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
from qiskit.primitives import BaseEstimatorV2, BasePrimitiveJob, DataBin, PrimitiveResult, PubResult
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.providers import JobStatus
from qiskit.quantum_info import SparseObservable

from .._checks import is_aer_model
from .._circuit import Circuit
from .._options import Options, check_keywords
from .._runs import expectation_values


class _FinishedJob(BasePrimitiveJob):  # type: ignore[misc, type-arg, unused-ignore]
    def __init__(self, result: Any) -> None:
        super().__init__(str(uuid.uuid4()))
        self._result = result

    def result(self) -> Any:
        return self._result

    def status(self) -> Any:
        return JobStatus.DONE

    def done(self) -> bool:
        return True

    def running(self) -> bool:
        return False

    def cancelled(self) -> bool:
        return False

    def in_final_state(self) -> bool:
        return True

    def cancel(self) -> bool:
        return False


class EstimatorV2(BaseEstimatorV2):  # type: ignore[misc, unused-ignore]
    """An estimator that propagates each observable. Nothing is sampled, so `stds` is 0 and a precision changes nothing.

    The error comes from truncation: the metadata of a pub's result has `dropped_l1` and `terms`, in the shape of `evs`.

    Args:
        default_precision: Is recorded as `target_precision` of pubs that have none.
        options: Those of `coset.expectation`, such as `cutoff`, `noise` and `backend`.
    """

    def __init__(self, *, default_precision: float = 0.0, **options: Unpack[Options]) -> None:
        check_keywords("EstimatorV2", options, without=["parameters", "overlap", "checkpoint"])
        self.default_precision = default_precision
        self.options = options

    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> Any:
        """Computes all pubs before it returns their job, so Ctrl-C stops it and errors are raised here."""
        coerced = [EstimatorPub.coerce(pub, self.default_precision if precision is None else precision) for pub in pubs]
        return _FinishedJob(PrimitiveResult([self._run_pub(pub) for pub in coerced], metadata={"version": 2}))

    def _run_pub(self, pub: Any) -> Any:
        options = self.options.copy()
        if is_aer_model(options.get("noise")) and options.get("prepare") is not None:
            circuit = pub.circuit  # the run gives both circuits their noise
        else:
            model = options.pop("noise") if is_aer_model(options.get("noise")) else None
            circuit = Circuit.from_qiskit(pub.circuit, noise=model)
        bindings, observables = pub.parameter_values, pub.observables
        values = bindings.as_array(pub.circuit.parameters).reshape(bindings.size, len(circuit.parameters))
        sums = [SparseObservable.from_list(list(terms.items())) for terms in observables.ravel().tolist()]

        # Each set of values is planned once, for all the observables that it is paired with.
        binding_at, sum_at = (
            np.broadcast_to(np.arange(one.size).reshape(one.shape), pub.shape) for one in (bindings, observables)
        )
        places = defaultdict(list)
        for place in np.ndindex(pub.shape):
            places[binding_at[place]].append(place)
        evs, dropped_l1, terms = np.zeros(pub.shape), np.zeros(pub.shape), np.zeros(pub.shape, np.int64)
        for binding, own in places.items():
            options["parameters"] = values[binding]
            results = expectation_values(circuit, [sums[sum_at[place]] for place in own], **options)
            for place, result in zip(own, results, strict=True):
                evs[place], dropped_l1[place], terms[place] = result.value, result.dropped_l1, result.terms

        metadata = {"target_precision": pub.precision, "circuit_metadata": pub.circuit.metadata}
        data = DataBin(evs=evs, stds=np.zeros(pub.shape), shape=pub.shape)
        return PubResult(data, metadata | {"dropped_l1": dropped_l1, "terms": terms})
