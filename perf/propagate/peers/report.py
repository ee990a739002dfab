"""Prints Markdown tables of the results that compare.py wrote, and draws their plot. Refuses results that disagree."""

import argparse
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path

from results import EXACT_CASE, OTHER_RULE, Result, disagreements, read_results

NAMES = {
    "coset": "Coset",
    "coset-cuda": "Coset",
    "coset-reorder": "Coset, reordered",
    "coset-cuda-reorder": "Coset, reordered",
    "coset-cuda-portable": "Coset, portable",
    "cupauliprop": "cuPauliProp",
}
# Cases whose time for each term is compared with that of another.
BASELINES = {
    "transpiled/small": "tilted/14-steps",
    "transpiled/large": "tilted/24-steps",
    "ising2d/huge": "ising2d/large",
}


def name_of(result: Result) -> str:
    return f"{NAMES.get(result.contender, result.contender)} {result.version}".strip()


def place_of(result: Result) -> str:
    return result.machine + ("" if result.threads == 0 else f", {result.threads} thread" + "s" * (result.threads > 1))


def rounded(number: float) -> str:
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"


def bound(*results: Result) -> str:
    return "more than " if any(result.status == "stopped" for result in results) else ""


def markdown(title: str, heads: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(heads) - 1)
    return f"{title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in [heads, rule, *rows])


class Field:
    """The results of one size of case, in one place, where Coset has a rival."""

    def __init__(self, ours: list[Result], results: list[Result]) -> None:
        self.size = ours[0].case.split("/")[1]
        self.title = f"{place_of(ours[0])}: `{self.size}`"
        self.rivals: dict[str, dict[str, Result]] = {}
        for result in results:
            if not result.is_reference() and any((o.case, o.threads) == (result.case, result.threads) for o in ours):
                self.rivals.setdefault(name_of(result), {})[result.case] = result
        self.ours = [one for one in ours if any(one.case in by_case for by_case in self.rivals.values())]

    def rows(self) -> list[tuple[Result, list[Result | None]]]:
        return [(one, [by_case.get(one.case) for by_case in self.rivals.values()]) for one in self.ours]

    def mean_ratio(self, by_case: dict[str, Result]) -> str:
        pairs = [(by_case[one.case], one) for one in self.ours if one.case in by_case]
        if len(pairs) < 2 or any(theirs.status == "failed" for theirs, _ in pairs):
            return ""
        mean = statistics.geometric_mean(theirs.seconds / one.seconds for theirs, one in pairs)
        return f"{bound(*(theirs for theirs, _ in pairs))}{rounded(mean)}x"

    def time_table(self) -> str:
        def cell(theirs: Result | None, one: Result) -> str:
            if theirs is None or theirs.status == "failed":
                return "failed" if theirs else ""
            return f"{bound(theirs)}{rounded(theirs.seconds)} ({rounded(theirs.seconds / one.seconds)}x)"

        rows = [
            [f"`{one.case.split('/')[0]}`", f"{one.terms:,}", rounded(one.seconds), *(cell(r, one) for r in rivals)]
            for one, rivals in self.rows()
        ]
        means = [self.mean_ratio(by_case) for by_case in self.rivals.values()]
        rows += [["Geometric mean", "", "", *means]] if any(means) else []
        return markdown(f"{self.title}, seconds", ["Circuit", "Terms", "Coset", *self.rivals], rows)

    def memory_table(self) -> str:
        def cell(result: Result | None) -> str:
            return bound(result) + rounded(result.peak_bytes / 2**20) if result and result.peak_bytes else ""

        rows = ([f"`{one.case.split('/')[0]}`", cell(one), *map(cell, rivals)] for one, rivals in self.rows())
        return markdown(f"{self.title}, peak MiB", ["Circuit", "Coset", *self.rivals], rows)


def fields_of(results: list[Result]) -> list[Field]:
    groups: dict[tuple[int, str], list[Result]] = {}
    for result in filter(Result.is_reference, results):
        groups.setdefault((result.threads, result.case.split("/")[1]), []).append(result)
    return [field for field in (Field(ours, results) for ours in groups.values()) if field.rivals]


def pairs_of(results: list[Result], cases: dict[str, str]) -> list[tuple[Result, Result]]:
    """Each finished result of one of `cases`, with Coset's in the same place for the case that it maps to."""
    references = {(result.case, result.threads): result for result in results if result.is_reference()}
    found = ((r, references.get((cases.get(r.case, ""), r.threads))) for r in results if r.status == "done")
    return [(result, reference) for result, reference in found if reference]


def cost_table(results: list[Result]) -> str:
    rows = [
        [f"`{result.case}`", place_of(result), name_of(result), f"{result.terms:,}", rounded(result.seconds)]
        + [rounded(result.peak_bytes / 2**20), f"`{other.case}`"]
        + [f"{result.seconds / result.terms / (other.seconds / other.terms):.2f}x"]
        for result, other in pairs_of(results, BASELINES)
        if result.contender.startswith("coset")
    ]
    heads = ["Case", "On", "Run by", "Terms", "Seconds", "Peak MiB", "Against", "Time for each term"]
    return markdown("Time for each term", heads, rows) if rows else ""


def scaling_table(results: list[Result]) -> str:
    done = [result for result in results if result.status == "done"]
    alone = {(result.case, result.contender): result for result in done if result.threads == 1}
    scaled = {(result.case, result.contender) for result in done if result.threads > 1} & alone.keys()
    rows = [
        [f"`{result.case}`", name_of(result), str(result.threads), rounded(result.seconds)]
        + [f"{alone[result.case, result.contender].seconds / result.seconds:.1f}x"]
        for result in done
        if (result.case, result.contender) in scaled
    ]
    heads = ["Case", "Run by", "Threads", "Seconds", "Speed-up"]
    return markdown("Scaling with threads", heads, rows) if rows else ""


def rule_table(results: list[Result]) -> str:
    by_name: dict[str, list[tuple[Result, Result]]] = {}
    for result, ours in pairs_of(results, {result.case: result.case for result in results}):
        if result.contender in OTHER_RULE:
            by_name.setdefault(name_of(result), []).append((result, ours))
    rows = []
    for name, pairs in by_name.items():
        ratios = [result.terms / ours.terms for result, ours in pairs]
        gap = max(abs(result.value - ours.value) for result, ours in pairs)
        rows.append([name, f"{min(ratios):.2f}x to {max(ratios):.2f}x", f"{gap:.1e}"])
    heads = ["Run by", "Terms", "Largest difference in the value"]
    return markdown("Other truncation rules, against Coset's", heads, rows) if rows else ""


def draw(fields: list[Field], path: Path) -> None:
    """A panel for each field, with a row for each circuit. An arrowhead marks a run that was stopped."""
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.2 * len(fields), 4), layout="constrained")
    names = list(dict.fromkeys(["Coset", *(name for field in fields for name in field.rivals)]))
    for axes, field in zip(figure.subplots(1, len(fields), squeeze=False)[0], fields, strict=True):
        cases = [one.case for one in field.ours]
        for name, by_case in {"Coset": {one.case: one for one in field.ours}, **field.rivals}.items():
            for status, marker in (("done", "osD^vPX"[names.index(name)]), ("stopped", r"$\rightarrow$")):
                shown = [result for result in by_case.values() if result.status == status]
                places = [result.seconds for result in shown], [cases.index(result.case) for result in shown]
                label = name if status == "done" else None
                axes.scatter(*places, s=36 if label else 120, marker=marker, color=f"C{names.index(name)}", label=label)
        axes.set(xscale="log", xlabel="seconds", ylim=(len(cases) - 0.5, -0.5), axisbelow=True)
        axes.set_title(field.title.replace("`", ""), fontsize="medium")
        axes.set_yticks(range(len(cases)), [case.split("/")[0] for case in cases])
        axes.grid(color="0.9")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "coset"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files that compare.py wrote")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the small and large cases")
    arguments = parser.parse_args()

    results = read_results(arguments.results)
    unchecked = {result.case for result in results} - {result.case for result in results if result.is_reference()}
    if faults := [f"{case}: there is no result of Coset" for case in sorted(unchecked)] + disagreements(results):
        sys.exit("\n".join(faults))
    results = [result for result in results if result.case != EXACT_CASE]
    fields = fields_of([result for result in results if not result.contender.endswith("reorder")])
    tables = [table for field in fields for table in (field.time_table(), field.memory_table())]
    print("\n".join(filter(None, [*tables, cost_table(results), scaling_table(results), rule_table(results)])), end="")
    if arguments.plot:
        drawn = [field for field in fields if field.size in ("small", "large") and len(field.ours) > 1]
        if not drawn:
            sys.exit("there is nothing to draw: no rival has run two small or large cases")
        draw(drawn, arguments.plot)


if __name__ == "__main__":
    main()
