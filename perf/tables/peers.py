"""Times DuckDB and Polars on a table file: the sum of the last column and the count, by all others, in key order.

Usage: peers.py TABLE.h5 THREADS RUNS. Prints a line for each peer: its name, its best time, its groups and its digest.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import duckdb
import h5py
import numpy as np

Columns = dict[str, Any]


def read_table(path: str) -> Columns:
    with h5py.File(path) as file:
        columns = [file["table"][str(index)] for index in range(file["table"].attrs["columns"])]
        return {column.attrs["name"].decode(): column["values"][:] for column in columns}


def best_of(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time of `work`, and its last result. Freeing a result is not timed."""
    best = float("inf")
    for _ in range(runs):
        result = None
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def report(peer: str, seconds: float, sums: Any, counts: Any) -> None:
    """The digest is that of suite.cpp."""
    digest = float(np.sum((np.arange(len(sums)) % 7 + 1) * (sums + counts)))
    print(peer, seconds, len(sums), repr(digest))


def time_duckdb(columns: Columns, threads: int, runs: int) -> None:
    """Both the input and the result are tables of DuckDB's own, so no conversion is timed."""
    *keys, value = columns
    by = ", ".join(keys)
    with duckdb.connect(config={"threads": threads}) as database:
        database.execute("SET enable_progress_bar = false")
        database.register("arrays", columns)
        database.execute("CREATE TABLE source AS FROM arrays")
        query = f"SELECT {by}, sum({value}) AS sums, count(*) AS counts FROM source GROUP BY {by} ORDER BY {by}"
        best = float("inf")
        for _ in range(runs):
            database.execute("DROP TABLE IF EXISTS result")
            best = min(best, best_of(1, lambda: database.execute(f"CREATE TABLE result AS {query}"))[0])
        result = database.execute("SELECT sums, counts FROM result").fetchnumpy()
        report("DuckDB", best, result["sums"], result["counts"])


def time_polars(columns: Columns, threads: int, runs: int) -> None:
    """Takes the faster of the two engines."""
    os.environ["POLARS_MAX_THREADS"] = str(threads)  # read once, on import
    import polars as pl

    *keys, value = columns
    query = pl.LazyFrame(columns).group_by(keys).agg(sums=pl.col(value).sum(), counts=pl.len()).sort(keys)
    streaming, _ = best_of(runs, lambda: query.collect(engine="streaming"))
    in_memory, result = best_of(runs, lambda: query.collect(engine="in-memory"))
    report("Polars", min(streaming, in_memory), result["sums"].to_numpy(), result["counts"].to_numpy())


def main() -> None:
    if sys.platform == "linux" and os.environ.get("OMP_PROC_BIND", "false").lower() != "false":
        os.sched_setaffinity(0, range(os.cpu_count() or 1))  # OpenMP has bound the parent's thread to one core
    columns = read_table(sys.argv[1])
    threads, runs = int(sys.argv[2]), int(sys.argv[3])
    time_duckdb(columns, threads, runs)
    time_polars(columns, threads, runs)


if __name__ == "__main__":
    main()
