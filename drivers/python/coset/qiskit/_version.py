"""Refuses, on import, a Qiskit that is too old. Version 2.1.0 gives 1 as the derivative of 1 / x."""

import qiskit

if tuple(map(int, qiskit.__version__.split(".")[:2])) < (2, 2):
    raise ImportError(f"Coset needs Qiskit 2.2 or later, but this is {qiskit.__version__}")
