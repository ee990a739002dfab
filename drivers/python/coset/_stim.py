"""Writes a Stim circuit as text. Stim's own text rounds probabilities to six digits."""

from collections.abc import Iterator
from typing import Any


def stim_lines(circuit: Any) -> Iterator[str]:
    for instruction in circuit:
        if instruction.name == "REPEAT":
            yield f"REPEAT {instruction.repeat_count} {{"
            yield from stim_lines(instruction.body_copy())
            yield "}"
        elif arguments := instruction.gate_args_copy():
            # A tag may hold a bracket, but a target does not.
            head, _, targets = str(instruction).rpartition(")")
            numbers = (repr(int(number) if number.is_integer() else number) for number in arguments)
            yield f"{head.rpartition('(')[0]}({', '.join(numbers)}){targets}"
        else:
            yield str(instruction)
