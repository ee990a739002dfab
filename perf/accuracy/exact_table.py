"""The table of exact values, exact.csv. Each row has a checksum of the problem that it was found for."""

import csv
from pathlib import Path

from problem import Problem

TABLE = Path(__file__).resolve().with_name("exact.csv")


def read_table(problems: dict[str, Problem]) -> dict[str, float]:
    """The values of those problems that are in the table, and have not changed since."""
    rows = csv.DictReader(TABLE.read_text().splitlines() if TABLE.exists() else [])
    stored = {(row["name"], row["digest"]): float(row["value"]) for row in rows}
    keys = ((name, problem.digest()) for name, problem in problems.items())
    return {key[0]: stored[key] for key in keys if key in stored}


def write_table(problems: dict[str, Problem], values: dict[str, float]) -> None:
    rows = [f"{name},{problem.digest()},{values[name]:.12f}\n" for name, problem in problems.items() if name in values]
    TABLE.write_text("name,digest,value\n" + "".join(rows))
