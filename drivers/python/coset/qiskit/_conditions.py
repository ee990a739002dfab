"""Splits the branches of `if` and `switch` into cases, each of which fixes some measured bits."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from qiskit.circuit import CASE_DEFAULT, ClassicalRegister, Clbit, IfElseOp
from qiskit.circuit.classical import expr, types

from ._steps import Condition

_MOST_BITS = 16

_OPERATORS: dict[str, Callable[..., Any]] = {
    "BIT_NOT": operator.invert,
    "LOGIC_NOT": operator.not_,
    "BIT_AND": operator.and_,
    "LOGIC_AND": operator.and_,
    "BIT_OR": operator.or_,
    "LOGIC_OR": operator.or_,
    "BIT_XOR": operator.xor,
    "EQUAL": operator.eq,
    "NOT_EQUAL": operator.ne,
    "LESS": operator.lt,
    "LESS_EQUAL": operator.le,
    "GREATER": operator.gt,
    "GREATER_EQUAL": operator.ge,
    "SHIFT_LEFT": operator.lshift,
    "SHIFT_RIGHT": operator.rshift,
}


def _clbits(variable: Any) -> list[Any]:
    if isinstance(variable.var, Clbit):
        return [variable.var]
    if isinstance(variable.var, ClassicalRegister):
        return list(variable.var)
    raise ValueError(f"its condition uses the variable {variable.name!r}; only bits and registers are supported")


def _evaluate(node: Any, values: Mapping[Any, int]) -> int:
    if not isinstance(node.type, types.Bool | types.Uint):
        raise ValueError(
            f"its condition has a value of the type {node.type}; only bits and whole numbers are supported"
        )
    if isinstance(node, expr.Var):
        return sum(values[clbit] << place for place, clbit in enumerate(_clbits(node)))
    if isinstance(node, expr.Value):
        return int(node.value)
    if isinstance(node, expr.Index):
        return _evaluate(node.target, values) >> _evaluate(node.index, values) & 1
    if isinstance(node, expr.Cast):
        value = _evaluate(node.operand, values)
    elif node.op.name in _OPERATORS:
        operands = [node.operand] if isinstance(node, expr.Unary) else [node.left, node.right]
        value = int(_OPERATORS[node.op.name](*(_evaluate(operand, values) for operand in operands)))
        if node.op.name == "BIT_NOT" and isinstance(node.type, types.Bool):
            value &= 1
    else:
        raise ValueError(f"its condition uses {node.op.name}; only comparisons and operations on bits are supported")
    return int(value != 0) if isinstance(node.type, types.Bool) else value % (1 << node.type.width)


def _subject_and_choice(operation: Any) -> tuple[Any, Callable[[int], int | None]]:
    """An expression, and the block that each of its values chooses."""
    if not isinstance(operation, IfElseOp):
        blocks = {label: block for block, (labels, _) in enumerate(operation.cases_specifier()) for label in labels}
        return expr.lift(operation.target), lambda value: blocks.get(value, blocks.get(CASE_DEFAULT))
    otherwise = 1 if len(operation.blocks) > 1 else None
    if isinstance(operation.condition, tuple):
        subject, wanted = operation.condition
        return expr.lift(subject), lambda value: 0 if value == int(wanted) else otherwise
    return operation.condition, lambda value: 0 if value else otherwise


def _split(bits: Sequence[int], table: Sequence[int | None], fixed: Condition) -> Iterator[tuple[int, Condition]]:
    """`table` has the block for each value of `bits`, the first of which is the least significant."""
    if len(set(table)) == 1:
        if table[0] is not None:
            yield table[0], fixed
    elif table[0::2] == table[1::2]:
        yield from _split(bits[1:], table[0::2], fixed)
    else:
        for value in (0, 1):
            yield from _split(bits[1:], table[value::2], (*fixed, (bits[0], value == 1)))


def branches(operation: Any, bit_of: Mapping[Any, int]) -> list[tuple[int, Condition]]:
    """Cases that exclude each other, each with the position of the block that runs in it."""
    subject, choose = _subject_and_choice(operation)
    clbits = list(dict.fromkeys(clbit for variable in expr.iter_vars(subject) for clbit in _clbits(variable)))
    if len(clbits) > _MOST_BITS:
        raise ValueError(f"its condition depends on {len(clbits)} bits, but the most is {_MOST_BITS}")
    table = [
        choose(_evaluate(subject, {clbit: values >> place & 1 for place, clbit in enumerate(clbits)}))
        for values in range(2 ** len(clbits))
    ]
    return list(_split([bit_of[clbit] for clbit in clbits], table, ()))
