"""Measures how often the uncertainties of the `coset` command cover the true error, on problems with exact values.

It needs only Python's standard library. Each figure is given for the families that constants were fitted to, and for
those that were held out.
"""

import argparse
import fnmatch
import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from exact_table import read_table
from families import ALL, FITTED, HELD_OUT, problems
from problem import Problem

# Errors under this share of the observable's L1 norm are rounding, or within the precision of the exact values.
ROUNDING = 1e-10
# In a ratio of errors, those under this share count as equal, so that no exact result outweighs all others.
SMALLEST_ERROR = 1e-6


@dataclass
class Outcome:
    """One call of the command. Errors, uncertainties and tolerances are shares of the observable's L1 norm."""

    name: str
    setting: float  # the cutoff, the seconds or the tolerance
    error: float
    uncertainty: float
    kind: str
    ended_by: str = ""
    plain_error: float | None = None

    def is_covered(self) -> bool:
        return self.error <= self.uncertainty + ROUNDING


class Trial:
    """Runs the command on one problem."""

    def __init__(self, name: str, problem: Problem, exact: float, folder: Path, settings: argparse.Namespace) -> None:
        self.name, self.problem, self.exact, self.settings = name, problem, exact, settings
        self.words = [*problem.write(folder / name), "--json", "--threads", str(settings.threads)]
        self.words += ["--backend", settings.backend] if settings.backend else []
        self.size = sum(map(abs, problem.observable.values()))

    def call(self, subcommand: str, *flags: object) -> Any:
        """The JSON report, or None if the run outgrew the memory."""
        command = [self.settings.coset, subcommand, *self.words, *map(str, flags)]
        finished = subprocess.run(command, capture_output=True, text=True)
        if finished.returncode not in (0, 3):
            raise RuntimeError(f"{self.name}: {finished.stderr}")
        return json.loads(finished.stdout) if finished.returncode == 0 else None

    def error(self, report: Any) -> float:
        return float(abs(report["value"] - self.exact) / self.size)

    def outcome(self, setting: float, report: Any) -> Outcome:
        uncertainty, kind = report["uncertainty"] / self.size, report["uncertainty_kind"]
        return Outcome(self.name, setting, self.error(report), uncertainty, kind, report.get("ended_by", ""))

    def ladder(self, *flags: str) -> Iterator[Any]:
        """Runs at 1e-2, 3e-3, 1e-3 and so on, times the power of ten of the largest coefficient, until one is exact."""
        top = math.floor(math.log10(max(map(abs, self.problem.observable.values()))))
        for cutoff in [f"{digit}e{top - decade}" for decade in range(2, 13) for digit in (3, 1)][1:]:
            if (report := self.call("run", "--cutoff", cutoff, *flags)) is None:
                return
            yield report | {"cutoff": float(cutoff)}
            if report["dropped_l1"] < ROUNDING * self.size:
                return

    def runs(self) -> Iterator[Outcome]:
        least, most = self.settings.meetings
        for report in [] if self.problem.hamiltonian else self.ladder("--rule", self.settings.rule):
            if report["meetings"] >= least:
                yield self.outcome(report["cutoff"], report)
            if 3 * report["meetings"] > most:
                return

    def timed_ladders(self) -> Iterator[Outcome]:
        """Each is compared with the plain ladder, ended at the rung that brings its whole time nearest to theirs."""
        plain: list[tuple[float, float]] = []
        for report in [] if self.problem.hamiltonian else self.ladder("--no-uncertainty"):
            plain.append((report["seconds"] + (plain[-1][0] if plain else 0), self.error(report)))
            if plain[-1][0] > max(self.settings.seconds):
                break
        for seconds in self.settings.seconds:
            report = self.call("converge", "--max-seconds", seconds)
            outcome = self.outcome(seconds, report)
            if plain:
                outcome.plain_error = min((abs(math.log(t / report["total_seconds"])), e) for t, e in plain)[1]
            yield outcome

    def tolerant_ladders(self) -> Iterator[Outcome]:
        for tolerance in sorted(self.settings.tolerances, reverse=True):
            limits = ["--tolerance", tolerance * self.size, "--max-seconds", max(self.settings.seconds)]
            outcome = self.outcome(tolerance, self.call("converge", *limits))
            yield outcome
            if outcome.ended_by != "tolerance":
                return


def share(count: int, total: int) -> str:
    return f"{count} of {total}, {100 * count / total:.1f}%" if total else "none"


def coverage_figures(outcomes: list[Outcome]) -> dict[str, str]:
    """Values that are exact are left out, since any uncertainty covers them."""
    wrong = [one for one in outcomes if one.error > ROUNDING]
    if not wrong:
        return {}
    worst = min(wrong, key=lambda one: one.uncertainty / one.error)
    return {
        "covers the error": share(sum(one.is_covered() for one in wrong), len(wrong)),
        "largest error over uncertainty": f"{worst.error / max(worst.uncertainty, ROUNDING):.2f}, {worst.name}",
        "median uncertainty over error": f"{statistics.median(one.uncertainty / one.error for one in wrong):.1f}",
    }


def timed_figures(outcomes: list[Outcome]) -> dict[str, str]:
    figures = coverage_figures(outcomes)
    compared = [(one, one.plain_error) for one in outcomes if one.plain_error is not None]
    for seconds in sorted({one.setting for one, _ in compared}):
        ratios = [
            max(one.error, SMALLEST_ERROR) / max(plain, SMALLEST_ERROR)
            for one, plain in compared
            if one.setting == seconds and max(one.error, plain) > SMALLEST_ERROR
        ]
        if ratios:
            figures[f"error over the plain ladder's, {seconds:g} s"] = f"{statistics.geometric_mean(ratios):.2f}"
    return figures


def tolerance_figures(outcomes: list[Outcome]) -> dict[str, str]:
    claimed = [one for one in outcomes if one.ended_by == "tolerance"]
    return {
        "tolerances reported as met": share(len(claimed), len(outcomes)),
        "of those, truly met": share(sum(one.error <= one.setting for one in claimed), len(claimed)),
    }


PARTS: dict[str, tuple[Callable[[Trial], Iterator[Outcome]], Callable[[list[Outcome]], dict[str, str]]]] = {
    "run": (Trial.runs, coverage_figures),
    "converge": (Trial.timed_ladders, timed_figures),
    "tolerance": (Trial.tolerant_ladders, tolerance_figures),
}


def print_part(part: str, outcomes: list[Outcome]) -> None:
    groups = ([one for one in outcomes if one.name.split("-")[0] in families] for families in (FITTED, HELD_OUT))
    fitted, held_out = map(PARTS[part][1], groups)
    print(f"\n| `{part}` | fitted | held out |\n|---|--:|--:|")
    for figure in fitted | held_out:
        print(f"| {figure} | {fitted.get(figure, '')} | {held_out.get(figure, '')} |")
    print()
    for one in outcomes:
        if not one.is_covered():
            print(f"Missed: {one.name} at {one.setting:g}, by {one.error:.2e} with {one.uncertainty:.2e}")
    sys.stdout.flush()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("coset", help="the command, such as build/bin/coset")
    add("--parts", nargs="+", choices=list(PARTS), default=list(PARTS), help="what to measure")
    add("--only", nargs="+", default=["*"], metavar="PATTERN", help="the problems, such as 'tilted-*' or '*-0'")
    add("--held-out", action="store_true", help="only the families that no constant was fitted to")
    add("--meetings", nargs=2, type=float, default=[1e5, 1e8], metavar=("LEAST", "MOST"), help="about the work of runs")
    add("--rule", choices=["plain", "guided"], default="plain", help="of the part `run`")
    add("--seconds", nargs="+", type=float, default=[0.3, 1, 3], help="each --max-seconds of the ladders")
    add("--tolerances", nargs="+", type=float, default=[1e-1, 1e-2, 1e-3, 1e-4], help="over the observable's L1 norm")
    add("--backend", help="that of the command")
    add("--threads", type=int, default=1, help="of each call")
    add("--jobs", type=int, default=1, help="how many calls run at once")
    add("--output", type=Path, metavar="FILE", help="gets a line of JSON for each call")
    return parser.parse_args()


def main() -> None:
    settings = parse_arguments()
    everything = problems(HELD_OUT if settings.held_out else ALL)
    names = [name for name in everything if any(fnmatch.fnmatch(name, pattern) for pattern in settings.only)]
    if not names:
        sys.exit(f"--only matches no problem; their names are like {next(iter(everything))}")
    exact = read_table(everything)
    if stale := [name for name in names if name not in exact]:
        sys.exit(f"exact.csv has no value for the present form of {', '.join(stale)}; run exact.py")

    lines = []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(settings.jobs) as pool:
        trials = [Trial(name, everything[name], exact[name], Path(folder), settings) for name in names]
        for part in settings.parts:
            outcomes: list[Outcome] = sum(pool.map(list, map(PARTS[part][0], trials)), [])
            print_part(part, outcomes)
            lines += [json.dumps({"part": part} | asdict(one)) + "\n" for one in outcomes]
            if settings.output:
                settings.output.write_text("".join(lines))


if __name__ == "__main__":
    main()
