"""Reads the product state that a run starts from."""

import os
import re
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from . import _core
from ._checks import QubitOrder, counted, is_right, qubit_list, type_name

StateLike: TypeAlias = "str | os.PathLike[str] | npt.ArrayLike"
Vectors: TypeAlias = list[list[float]]

UP = [0.0, 0.0, 1.0]


def _of_labels(labels: str, order: QubitOrder | None, needs_order: bool) -> Vectors:
    if os.path.isfile(labels):
        raise ValueError(
            f"the state {labels!r} is both a file and a list of labels; write Path({labels!r}) for the file"
        )
    if order is None and needs_order and labels != labels[::-1]:
        raise ValueError(
            f"either end of the state {labels!r} could be qubit 0; give qubit_order='right' for Qiskit's order "
            "or qubit_order='left', or list the qubits that are 1 as ones=[...]"
        )
    return _core.ProductState(labels[::-1] if is_right(order) else labels).vectors()


def read_vectors(state: StateLike, order: QubitOrder | None, needs_order: bool) -> Vectors:
    """The Bloch vector of each qubit."""
    if isinstance(state, str) and (re.fullmatch(r"[01+\-rl]*", state) or not (os.path.exists(state) or "." in state)):
        return _of_labels(state, order, needs_order)
    if isinstance(state, str | os.PathLike):
        return _core.read_product_state(state).vectors()
    array = np.asarray(state)
    if array.dtype.kind not in "iuf" or array.ndim != 2 or array.shape[1] != 3:
        raise TypeError(
            f"the state must be labels such as '01+', a file, or Bloch vectors of the shape (qubits, 3), but is "
            f"{type_name(state)} of the shape {array.shape}; for an entangled state, give a circuit as prepare"
        )
    vectors: Vectors = array.astype(np.float64).tolist()
    return vectors


def start_vectors(
    state: "StateLike | None", ones: Iterable[int] | None, order: QubitOrder | None, needs_order: bool, qubits: int
) -> Vectors:
    """The Bloch vector of each qubit of a circuit, or none for |0...0>."""
    if state is not None and ones is not None:
        raise ValueError("give state or ones, not both")
    if state is not None:
        vectors = read_vectors(state, order, needs_order)
        if len(vectors) != qubits:
            raise ValueError(f"the state has {counted(len(vectors), 'qubit')}, but the circuit has {qubits:,}")
        return vectors
    if ones is None:
        return []
    vectors = [UP] * qubits
    for qubit in qubit_list("ones", ones):
        if qubit >= qubits:
            raise ValueError(f"ones has qubit {qubit}, but the circuit has {counted(qubits, 'qubit')}")
        if vectors[qubit] is not UP:
            raise ValueError(f"ones has qubit {qubit} twice; it lists the qubits that are 1, not a bit for each qubit")
        vectors[qubit] = [0.0, 0.0, -1.0]
    return vectors


def padded(vectors: Vectors, qubits: int) -> Vectors:
    return vectors + [UP] * (qubits - len(vectors)) if vectors else []
