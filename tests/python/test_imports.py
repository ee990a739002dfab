"""The modules of the package import each other one way only."""

import ast
import graphlib
import importlib.util

import pytest
from support import ROOT


def import_graph(folder):
    """What each module imports of the package in `folder`, wherever the statement stands."""
    files = {
        ".".join(file.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for file in folder.rglob("*.py*")
        if file.suffix in (".py", ".pyi")
    }
    graph = {}
    for module, file in files.items():
        package = module if file.stem == "__init__" else module.rpartition(".")[0]
        names = set()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names.update(f"{base}.{one.name}" if f"{base}.{one.name}" in files else base for one in node.names)
        # To import a module of another package runs that package's __init__.py too.
        packages = {name.rpartition(".")[0] for name in names}
        names.update(other for other in packages if not f"{package}.".startswith(f"{other}."))
        graph[module] = names & files.keys()
    return graph


def test_there_is_no_circle():
    graph = import_graph(ROOT / "drivers/python/coset")
    assert "coset._qiskit._conversion" in graph["coset._circuit"]
    assert list(graphlib.TopologicalSorter(graph).static_order()).count("coset") == 1


def test_a_circle_through_a_function_and_a_package_is_found(tmp_path):
    (tmp_path / "top/inner").mkdir(parents=True)
    for name, text in {
        "__init__": "",
        "first": "def late():\n    from .inner.leaf import value",
        "inner/__init__": "if TYPE_CHECKING:\n    from .. import first",
        "inner/leaf": "",
    }.items():
        (tmp_path / f"top/{name}.py").write_text(text)
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph(tmp_path / "top")).prepare()
