#!/usr/bin/env python3
"""Runs the open problems of docs/challenges.md, stores the results, and draws them beside the public values.

The circuits are not part of Coset. They are in data/observable-estimations/circuit-models of
https://github.com/Qedma/quantum-advantage-tracker.github.io (Apache-2.0 licence), at commit c5285e18.

Each result is stored as soon as it is there, and those of other problems stay. So each problem can have a call with a
time of its own, and a call with an empty --problems only draws.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import coset
from picture import Results, draw
from problems import PROBLEMS, Setup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder with the circuits anywhere under it")
    parser.add_argument("--problems", nargs="*", choices=list(PROBLEMS), default=list(PROBLEMS))
    parser.add_argument("--seconds", type=float, default=10, help="for each of the 23 values (default 10)")
    parser.add_argument("--backend", choices=coset.built_backends(), default=coset.built_backends()[0])
    parser.add_argument("--memory", help="the memory budget, such as 8G")
    parser.add_argument("--output", type=Path, default=Path("challenges.json"), help="the picture goes beside it")
    arguments = parser.parse_args()

    setup = Setup(arguments.folder, arguments.seconds, arguments.backend, arguments.memory)
    results: Results = json.loads(arguments.output.read_text()) if arguments.output.exists() else {}
    for problem in arguments.problems:
        began = time.monotonic()
        for name, answer in PROBLEMS[problem](setup):
            seconds, began = time.monotonic() - began, time.monotonic()
            print(
                f"{problem:8} {name:11} {answer.value:9.5f} +- {answer.uncertainty:<8.2g}",
                f"{answer.uncertainty_kind:9}{seconds:7.1f} s",
                flush=True,
            )
            results.setdefault(problem, {})[name] = {
                "value": answer.value,
                "uncertainty": answer.uncertainty,
                "uncertainty_kind": answer.uncertainty_kind,
                "seconds": seconds,
                "backend": arguments.backend,
                "runs": [[run.terms, run.value, run.seconds] for run in answer.runs],
            }
            arguments.output.write_text(json.dumps(results) + "\n")
    draw(results, arguments.output.with_suffix(".png"))


if __name__ == "__main__":
    try:
        main()
    except FileNotFoundError as error:
        sys.exit(f"{error}\nSee --help for where the circuits come from.")
