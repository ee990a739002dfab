"""Qiskit's interfaces, on Coset. The rest of the package takes Qiskit's circuits and operators without this."""

from ._estimator import EstimatorV2

__all__ = ["EstimatorV2"]
