"""Splits the branches of `if` and `switch` into cases, each of which fixes some measured bits."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from qiskit.circuit import CASE_DEFAULT, ClassicalRegister, Clbit, IfElseOp
from qiskit.circuit.classical import expr, types

from ._steps import Condition, Parity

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


_Formula: TypeAlias = Callable[[Mapping[Parity, int]], int]


def _is_one_bit(node: Any) -> bool:
    return isinstance(node.type, types.Bool) or (isinstance(node.type, types.Uint) and node.type.width == 1)


class _Reader:
    """Turns an expression into a function of parities. A chain of exclusive ors is one parity, however long it is."""

    def __init__(self, bit_of: Mapping[Any, int]) -> None:
        self.parities: dict[Parity, None] = {}  # in the order of their first use
        self._bit_of = bit_of

    def formula(self, node: Any) -> _Formula:
        if not isinstance(node.type, types.Bool | types.Uint):
            raise ValueError(
                f"its condition has a value of the type {node.type}; only bits and whole numbers are supported"
            )
        if (found := self._parity(node)) is not None:
            parity, is_negated = found
            self.parities[parity] = None
            return lambda values: values[parity] ^ is_negated
        if isinstance(node, expr.Value):
            return lambda values: int(node.value)
        if isinstance(node, expr.Var):
            bits = [frozenset([bit]) for bit in self._bits(node)]
            self.parities.update(dict.fromkeys(bits))
            return lambda values: sum(values[bit] << place for place, bit in enumerate(bits))

        function: Callable[..., Any] = int
        if isinstance(node, expr.Index):
            function, operands = lambda target, index: target >> index & 1, [node.target, node.index]
        elif isinstance(node, expr.Cast):
            operands = [node.operand]
        elif node.op.name in _OPERATORS:
            function = operator.not_ if node.op.name == "BIT_NOT" and _is_one_bit(node) else _OPERATORS[node.op.name]
            operands = [node.operand] if isinstance(node, expr.Unary) else [node.left, node.right]
        else:
            raise ValueError(
                f"its condition uses {node.op.name}; only comparisons and operations on bits are supported"
            )
        inner = [self.formula(operand) for operand in operands]
        if isinstance(node.type, types.Bool):
            return lambda values: int(function(*(one(values) for one in inner)) != 0)
        return lambda values: int(function(*(one(values) for one in inner))) % (1 << node.type.width)

    def _bits(self, variable: Any) -> list[int]:
        if not isinstance(variable.var, Clbit | ClassicalRegister):
            raise ValueError(
                f"its condition uses the variable {variable.name!r}; only bits and registers are supported"
            )
        return [self._bit_of[bit] for bit in ([variable.var] if isinstance(variable.var, Clbit) else variable.var)]

    def _parity(self, root: Any) -> tuple[Parity, int] | None:
        """The bits whose exclusive or `root` is, and 1 if it is negated. None if it is anything else."""
        bits: set[int] = set()
        is_negated, pending = 0, [root]
        while pending:
            node = pending.pop()
            name = node.op.name if isinstance(node, expr.Unary | expr.Binary) else None
            if not _is_one_bit(node):
                return None
            if isinstance(node, expr.Value):
                is_negated ^= int(node.value)
            elif isinstance(node, expr.Var):
                bits ^= set(self._bits(node))
            elif isinstance(node, expr.Index) and (type(node.target), type(node.index)) == (expr.Var, expr.Value):
                bits ^= set(self._bits(node.target)[node.index.value :][:1])
            elif isinstance(node, expr.Cast) or name in ("BIT_NOT", "LOGIC_NOT"):
                pending.append(node.operand)
            elif name in ("BIT_XOR", "EQUAL", "NOT_EQUAL"):
                pending += [node.left, node.right]
            else:
                return None
            is_negated ^= name in ("BIT_NOT", "LOGIC_NOT", "EQUAL")
        return frozenset(bits), is_negated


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


def _split(bits: Sequence[Parity], table: Sequence[int | None], fixed: Condition) -> Iterator[tuple[int, Condition]]:
    """`table` has the block for each value of `bits`, the first of which is the least significant."""
    if len(set(table)) == 1:
        if table[0] is not None:
            yield table[0], fixed
    elif table[0::2] == table[1::2]:
        yield from _split(bits[1:], table[0::2], fixed)
    else:
        for value in (0, 1):
            yield from _split(bits[1:], table[value::2], (*fixed, (bits[0], value == 1)))


def branches(operation: Any, bit_of: Mapping[Any, int]) -> list[list[Condition]]:
    """For each block, the cases that it runs in. All cases exclude each other."""
    subject, choose = _subject_and_choice(operation)
    reader = _Reader(bit_of)
    formula = reader.formula(subject)
    parities = [parity for parity in reader.parities if parity]
    if len(parities) > _MOST_BITS:
        raise ValueError(
            f"its condition depends on {len(parities)} bits, but the most is {_MOST_BITS}; "
            "an exclusive or counts as one"
        )
    table = [
        choose(formula({frozenset(): 0} | {parity: values >> place & 1 for place, parity in enumerate(parities)}))
        for values in range(2 ** len(parities))
    ]
    cases: list[list[Condition]] = [[] for _ in operation.blocks]
    for block, case in _split(parities, table, ()):
        cases[block].append(case)
    return cases
