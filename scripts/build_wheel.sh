#!/bin/sh
# build_wheel.sh FOLDER [PIP_OPTION...] builds a wheel for Linux with glibc 2.28 or later, as in RHEL 8, or fails. It
# carries HDF5, {fmt}, OpenMP, the C++ library and the CUDA runtime, and is for the version of $PYTHON or python3.
#
# It needs micromamba, mamba or conda, to install a compiler and libraries for that glibc in build/wheel-tools.
#
# MPI and the GPU's driver must be those of the machine that runs it. So the wheel has no MPI unless
# --config-settings=cmake.define.COSET_ENABLE_MPI=ON is given, and then needs the same kind of MPI there.
set -eu

if [ $# -eq 0 ]; then
  echo "usage: build_wheel.sh FOLDER [PIP_OPTION...]" >&2
  exit 2
fi
if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "build_wheel.sh needs micromamba, mamba or conda on the PATH." >&2
  exit 1
fi
folder=$1
shift
case "$*" in *COSET_ENABLE_MPI*) ;; *) set -- "$@" --config-settings=cmake.define.COSET_ENABLE_MPI=OFF ;; esac

root=$(cd "$(dirname "$0")/.." && pwd)
machine=$(uname -m)
platform=linux-${machine#x86_}
python=$("${PYTHON:-python3}" -c 'import sysconfig; print(sysconfig.get_python_version())')
tools=$root/build/wheel-tools # always the same path, by which the cache of Kokkos knows the compiler
rm -rf "$tools"
CONDA_OVERRIDE_GLIBC=2.28 "$conda" create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
  "gxx_impl_$platform=12" "sysroot_$platform=2.28" "python=$python" pip 'hdf5=2.*=nompi*' cli11=2 utfcpp=4 \
  nlohmann_json=3 fmt=12.1 # nvcc cannot compile 12.2 as headers

export CC="$tools/bin/$machine-conda-linux-gnu-gcc" CXX="$tools/bin/$machine-conda-linux-gnu-g++"
export CUDAHOSTCXX="$CXX" CMAKE_PREFIX_PATH="$tools" HDF5_ROOT="$tools" PYTHON="$tools/bin/python"
# RHEL 8's C++ library is too old, so ours is linked in, and a shared {fmt} must not bring a second one. This machine's
# MPI and driver may refer to a newer glibc than the linker sees.
export CXXFLAGS=-DFMT_HEADER_ONLY LDFLAGS="-static-libstdc++ -Wl,--allow-shlib-undefined -specs=$tools/as-needed"
# As a plain option, nvcc would put this after the GPU's driver, and the wheel would not load without one.
printf '*link:\n+ --as-needed\n' >"$tools/as-needed"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$PYTHON" -m pip wheel --disable-pip-version-check --no-deps --wheel-dir "$work" "$@" "$root"
sh "$root/scripts/repair_wheel.sh" "$work"/coset-*.whl "manylinux_2_28_$machine" "$folder"
