#!/bin/sh
# repair_wheel.sh WHEEL TAG FOLDER writes a copy of a wheel of Coset that carries its libraries, but for MPI and the
# GPU's driver. It fails if auditwheel finds that the wheel needs a newer system than the platform tag TAG allows.
set -eu

if [ $# -ne 3 ]; then
  echo "usage: repair_wheel.sh WHEEL TAG FOLDER" >&2
  exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/tools"
PATH=$work/tools/bin:$PATH
pip install --quiet --disable-pip-version-check --no-compile auditwheel patchelf wheel
auditwheel repair --plat "$2" --exclude 'libmpi*' --exclude 'libcuda.so*' --wheel-dir "$work/repaired" "$1"

# The launcher that auditwheel writes does not find the program after pip's --user or --prefix.
wheel unpack --dest "$work/unpacked" "$work"/repaired/coset-*.whl
cp "$(dirname "$0")/wheel_command.py" "$work"/unpacked/coset-*/coset-*.data/scripts/coset
mkdir -p "$3"
wheel pack --dest-dir "$3" "$work"/unpacked/coset-*
