"""Converts Qiskit's circuits and Aer's noise models. It is imported only when one of them is given."""

import qiskit

# Version 2.1.0 gives 1 as the derivative of 1 / x.
if tuple(map(int, qiskit.__version__.split(".")[:2])) < (2, 2):
    raise ImportError(f"Coset needs Qiskit 2.2 or later, but this is {qiskit.__version__}")
