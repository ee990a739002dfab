"""Draws the stored results beside the public values."""

import math
from pathlib import Path
from typing import Any

import public
from matplotlib import pyplot
from matplotlib.axes import Axes

Results = dict[str, dict[str, dict[str, Any]]]  # by problem, and then by call

OURS = "#1f5fa8"
THEIRS = "0.45"


def draw_point(axes: Axes, place: float, result: dict[str, Any], label: str | None = None) -> None:
    """A value that has only the range for its uncertainty gets an open marker and no bar."""
    if result["uncertainty_kind"] == "range":
        axes.plot(place, result["value"], "o", color=OURS, fillstyle="none", label=label)
    else:
        axes.errorbar(place, result["value"], result["uncertainty"], fmt="o", color=OURS, capsize=2, label=label)


def draw_comparison(axes: Axes, title: str, result: dict[str, Any] | None, others: list[public.Public]) -> None:
    if result is not None:
        draw_point(axes, 0, result)
    for place, other in enumerate(others, 1):
        axes.errorbar(place, other.value, other.uncertainty or None, fmt="s", color=THEIRS, capsize=2)
    names = ["Coset", *(other.source for other in others)]
    axes.set_xticks(range(len(names)), names, rotation=30, horizontalalignment="right")
    axes.set(title=title, xlim=(-0.5, len(others) + 0.5))


def draw_kicked(axes: Axes, results: dict[str, dict[str, Any]]) -> None:
    angles = [k * math.pi / 32 for k in range(len(public.KICKED))]
    axes.plot(angles, public.KICKED, color=THEIRS, label=public.KICKED_SOURCE)
    for k, result in results.items():
        draw_point(axes, angles[int(k)], result, "Coset" if k == "0" else None)
    axes.set_xticks([k * math.pi / 8 for k in range(5)], ["0", "π/8", "π/4", "3π/8", "π/2"])
    axes.set(title="Kicked Ising model: 127 qubits, 20 steps", xlabel="kick angle", ylabel="Z62")
    axes.legend(frameon=False)


def draw(results: Results, file: Path) -> None:
    figure, panels = pyplot.subplot_mosaic("kkkk;sfab", figsize=(9, 6.5), layout="constrained")
    draw_kicked(panels["k"], results.get("kicked", {}))
    draw_comparison(panels["s"], "SU(2) hadron", results.get("su2", {}).get("difference"), public.SU2)
    draw_comparison(panels["f"], "Floquet Ising", results.get("floquet", {}).get("16 cycles"), public.FLOQUET)
    draw_comparison(panels["a"], "Echo, 648 gates", results.get("echo", {}).get("648 gates"), public.SHORT_ECHO)
    draw_comparison(panels["b"], "Echo, 1,296 gates", results.get("echo", {}).get("1296 gates"), public.LONG_ECHO)
    for axes in panels.values():
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("An open marker has no estimate of its uncertainty.", fontsize="small")
    figure.savefig(file, dpi=110)
    pyplot.close(figure)
