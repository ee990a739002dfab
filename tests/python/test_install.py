"""pip installs the package and the command into a clean environment outside the checkout."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import coset
import pytest
from support import KICKED, ROOT, close

CLEAN = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}


def run(*line, folder, **variables):
    ended = subprocess.run(line, cwd=folder, env=CLEAN | variables, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture
def compiling(build_dir):
    """Options that give pip's build the compiler, the Kokkos and the GPU of this one."""
    wanted = r"(CMAKE_CXX_COMPILER|CMAKE_CUDA_ARCHITECTURES|COSET_(?:ENABLE_CUDA|CACHE_DIR|KOKKOS\w*)|Kokkos\w*_ROOT)"
    found = re.findall(rf"^{wanted}:\w+=(.+)$", (build_dir / "CMakeCache.txt").read_text(), re.MULTILINE)
    return [f"--config-settings=cmake.define.{name}={value}" for name, value in found]


def check_install(folder, *pip_arguments):
    """Returns the environment."""
    environment = folder / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment, folder=folder)
    python = environment / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *pip_arguments, folder=folder)

    program = f"""
import coset, importlib.metadata, importlib.util
assert importlib.util.find_spec("qiskit") is None
assert importlib.metadata.version("coset") == coset.__version__
coset.write_result("result.h5", coset.propagate({str(KICKED / "step.qasm")!r}, "Z62"))
print(coset.__file__)
"""
    package = Path(run(python, "-c", program, folder=folder).strip()).parent
    assert package.is_relative_to(environment)
    source = ROOT / "drivers/python/coset"
    assert {file.relative_to(source) for file in source.rglob("*.py*") if file.suffix != ".pyc"} | {
        Path("py.typed")
    } <= {file.relative_to(package) for file in package.rglob("*")}
    command = environment / "bin/coset"
    assert "converge" in run(command, "--help", folder=folder, CUDA_VISIBLE_DEVICES="")
    assert json.loads(run(command, "inspect", "result.h5", "--json", folder=folder))["value"] == close(0.5**0.5)
    return environment


def check_wheel(folder):
    """Returns the module and the command, as installed from the one wheel in the folder."""
    (wheel,) = folder.glob("coset-*-manylinux*.whl")
    environment = check_install(folder, wheel)
    programs = [*environment.glob("lib/*/site-packages/coset/_core*.so"), *environment.glob("lib/**/*.scripts/coset")]
    assert len(programs) == 2
    for program in programs:
        needed = dict(re.findall(r"(lib\S+) => (\S+)", run("ldd", program, folder=folder)))
        carried = [Path(path) for name, path in needed.items() if name.startswith(("libhdf5", "libgomp", "libomp"))]
        assert len(carried) >= 1 + ("openmp" in coset.built_backends())
        assert all(path.resolve().is_relative_to(environment.resolve()) for path in carried)
    return programs


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="auditwheel is for Linux")


@on_linux
def test_a_wheel_of_this_build(tmp_path, build_dir):
    prebuilt = "--config-settings=cmake.source-dir=tests/python/prebuilt"
    packing = sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "plain", prebuilt, ROOT
    run(*packing, folder=tmp_path, COSET_BUILD_DIR=str(build_dir))
    repairing = "sh", ROOT / "scripts/repair_wheel.sh", *tmp_path.glob("plain/*.whl")

    # This build needs a newer C++ library than that tag allows.
    too_old = [*repairing, f"manylinux_2_17_{platform.machine()}", tmp_path]
    refused = subprocess.run(too_old, env=CLEAN | {"PYTHON": sys.executable}, capture_output=True, text=True)
    assert refused.returncode != 0 and "too-recent versioned symbols" in refused.stderr
    assert not list(tmp_path.glob("*.whl"))

    run(*repairing, "auto", tmp_path, folder=tmp_path, PYTHON=sys.executable)
    check_wheel(tmp_path)

    # As with --user, the package then lies outside the interpreter's own folders.
    prefix, (wheel,) = tmp_path / "prefix", tmp_path.glob("coset-*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--prefix", prefix, wheel, folder=tmp_path)
    (packages,) = prefix.glob("lib/*/site-packages")
    assert "converge" in run(prefix / "bin/coset", "--help", folder=tmp_path, PYTHONPATH=str(packages))


@pytest.mark.slow
@on_linux
@pytest.mark.skipif(not any(map(shutil.which, ("micromamba", "mamba", "conda"))), reason="there is no conda")
def test_a_wheel(tmp_path, compiling):
    # The script has its own compiler, which a Kokkos that is already installed would not suit.
    options = [option for option in compiling if not re.search(r"(_COMPILER|_ROOT)=|=installed$", option)]
    run("sh", ROOT / "scripts/build_wheel.sh", tmp_path, *options, folder=tmp_path, PYTHON=sys.executable)
    (wheel,) = tmp_path.glob("coset-*.whl")
    assert min(map(int, re.findall(r"manylinux_2_(\d+)_", wheel.name))) <= 28

    # Under glibc 2.28 itself. The second folder has libgcc_s and zlib, which every manylinux system provides.
    tools = ROOT / "build/wheel-tools"
    (loader,) = tools.glob("*/sysroot/lib64/ld-2.28.so")
    old_system = loader, "--inhibit-cache", "--library-path", f"{loader.parent}:{tools / 'lib'}"
    module, command = check_wheel(tmp_path)
    assert "libstdc++" not in run(*old_system, "--list", module, folder=tmp_path)
    report = run(*old_system, command, "inspect", "result.h5", "--json", folder=tmp_path, LD_BIND_NOW="1")
    assert json.loads(report)["value"] == close(0.5**0.5)


@pytest.mark.slow
def test_an_sdist(tmp_path, compiling):
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, ROOT, folder=tmp_path)
    check_install(tmp_path, *compiling, *tmp_path.glob("coset-*.tar.gz"))


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url(tmp_path, compiling):
    commit = run("git", "rev-parse", "HEAD", folder=ROOT).strip()
    check_install(tmp_path, *compiling, f"git+{ROOT.as_uri()}@{commit}")
