#!/bin/sh
# build_wheel.sh FOLDER [PIP_OPTION...] builds a Linux wheel that carries HDF5, {fmt}, OpenMP and the CUDA runtime.
#
# MPI and the GPU's driver must be those of the machine that runs it. So the wheel has no MPI unless
# --config-settings=cmake.define.COSET_ENABLE_MPI=ON is given, and then needs the same kind of MPI there.
set -eu

if [ $# -eq 0 ]; then
  echo "usage: build_wheel.sh FOLDER [PIP_OPTION...]" >&2
  exit 2
fi
folder=$1
shift
case "$*" in *COSET_ENABLE_MPI*) ;; *) set -- "$@" --config-settings=cmake.define.COSET_ENABLE_MPI=OFF ;; esac

scripts=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/tools"
PATH=$work/tools/bin:$PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet --no-compile auditwheel patchelf wheel
pip wheel --no-deps --wheel-dir "$work/plain" "$@" "$(dirname "$scripts")"
auditwheel repair --exclude 'libmpi*' --exclude 'libcuda.so*' --wheel-dir "$work/repaired" "$work"/plain/coset-*.whl

# The launcher that auditwheel writes does not find the program after pip's --user or --prefix.
wheel unpack --dest "$work/unpacked" "$work"/repaired/coset-*.whl
cp "$scripts/wheel_command.py" "$work"/unpacked/coset-*/coset-*.data/scripts/coset
mkdir -p "$folder"
wheel pack --dest-dir "$folder" "$work"/unpacked/coset-*
