"""Fails unless the folders include each other one way only: `check_folders.py ROOT`.

The order is that of the tables in docs/architecture.md. A `cuda/` folder below another counts as part of that, and
the public headers at the front of a part may be included from anywhere in it.
"""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path, PurePosixPath

SUFFIXES = {".hpp", ".cpp", ".cuh", ".cu"}


def folder_of(file):
    folder = PurePosixPath(file).parent
    return str(folder.parent if folder.name == "cuda" and len(folder.parts) > 2 else folder)


def is_public(file):
    return file.count("/") == 1 and file.endswith(".hpp") and not file.startswith("core/")


def includes(root, parts):
    """Pairs of a file and one that it includes, both as paths from the root."""
    for file in sorted(path for part in parts for path in (root / part).rglob("*") if path.suffix in SUFFIXES):
        own = file.relative_to(root).as_posix()
        for public, private in re.findall(r'(?m)^#include (?:<coset/(\w+/.+)>|"(.+)")', file.read_text()):
            places = [root / public] if public else [file.parent / private, root / "drivers" / private]
            found = next((place for place in places if place.exists()), file)
            yield own, found.resolve().relative_to(root).as_posix()


def faults(root):
    order = re.findall(r"(?m)^\| `((?:simulation/)?\w+)/` \|", (root / "docs/architecture.md").read_text())
    parts = [folder for folder in order if "/" not in folder]
    listed = [folder for folder in order if "/" in folder]
    with_code = [folder for folder in (root / "simulation").iterdir() if any(folder.rglob("*pp"))]
    found = sorted(f"simulation/{folder.name}" for folder in with_code)
    if not parts or sorted(listed) != found:
        yield f"docs/architecture.md lists {sorted(listed)}, but there are {found}"
        return

    def level(file):
        """The public headers of simulation/ come before all of its folders."""
        folder = "/".join(file.split("/")[:2])
        return parts.index(file.split("/")[0]), listed.index(folder) if folder in listed else -1

    uses = defaultdict(set)
    for file, included in includes(root, parts):
        if level(included) > level(file):
            yield f"{file} includes {included}, which is in a later folder"
        if not is_public(file) and not is_public(included) and folder_of(file) != folder_of(included):
            uses[folder_of(file)].add(folder_of(included))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "these folders include each other: " + ", ".join(error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or 0)
