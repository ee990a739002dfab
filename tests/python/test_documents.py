"""The examples, the snippets of the manual and those of the docstrings run, and the package is typed."""

import doctest
import re
import runpy
import shutil
import subprocess
import sys

import coset
import pytest
from matplotlib import pyplot
from support import ROOT

EXAMPLES = sorted((ROOT / "examples/python").glob("*.py"))
# A block of Python, and the output that directly follows it, if there is any.
SNIPPET = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
# The snippets of formats.md need files, which a test of its own gives them.
PAGES_WITH_PYTHON = [
    file for file in sorted(ROOT.glob("docs/*.md")) if file.stem != "formats" and "```python" in file.read_text()
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.stem)
def test_example(file, capsys):
    runpy.run_path(file, run_name="__main__")
    assert capsys.readouterr().out


def run_snippets(page):
    exec("\n".join(code for code, _ in SNIPPET.findall(page)), {})


@pytest.mark.parametrize("file", PAGES_WITH_PYTHON, ids=lambda file: file.stem)
def test_the_snippets_of_a_page_run_in_turn_and_print_what_it_shows(capsys, file):
    page, names = file.read_text(), {}
    snippets = SNIPPET.findall(page)
    assert len(snippets) == page.count("```python") > 0
    for code, shown in snippets:
        exec(code, names)
        printed = capsys.readouterr().out
        assert len(printed.splitlines()) == code.count("print(")
        assert printed == shown or not shown


def test_the_snippet_of_the_readme_is_exact(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    run_snippets((ROOT / "README.md").read_text())
    value, uncertainty = map(float, capsys.readouterr().out.split())
    untruncated = coset.expectation("examples/kicked_ising/step.qasm", "Z62", repeat=5)
    assert abs(value - untruncated.value) + untruncated.dropped_l1 < 1e-12 and uncertainty <= 1e-9


def test_h5py_reads_the_files_as_the_formats_say(capsys):
    coset.write_result("result.h5", coset.propagate(coset.Circuit(12), "0.5 X0 Y11 - 2 Z3"))
    shutil.copy(ROOT / "tests/io/data/table_v1.h5", "table.h5")
    run_snippets((ROOT / "docs/formats.md").read_text())
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:3] == ["-2.0 Z3", "0.5 X0 Y11"] and len(lines) > 3


def test_the_manual_and_the_docstring_have_every_keyword():
    manual = (ROOT / "docs/options.md").read_text()
    for name in coset.Options.__annotations__:
        assert f"`{name}`" in manual and f" {name}: " in coset.Options.__doc__


@pytest.mark.parametrize("documented", [coset, coset.Circuit, coset.PauliSum])
def test_docstring(documented):
    example = doctest.DocTestParser().get_doctest(documented.__doc__, dict(vars(coset)), documented.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted


def test_every_public_name_has_a_docstring():
    named = [getattr(coset, name) for name in coset.__all__]
    members = [member for one in named if isinstance(one, type) for name, member in vars(one).items() if name[0] != "_"]
    functions = [member for member in members if callable(member) or isinstance(member, property)]
    assert [one for one in named + functions if not one.__doc__] == []


@pytest.mark.slow
def test_types_hold_with_the_optional_packages_installed():
    files = [ROOT / "drivers/python/coset", *EXAMPLES]
    flags = ["--strict", "--ignore-missing-imports", "--config-file", ROOT / "pyproject.toml"]
    checked = subprocess.run([sys.executable, "-m", "mypy", *flags, *files], env={})
    assert checked.returncode == 0
