#!/bin/sh
# make_environment.sh PYTHON FOLDER makes a virtual environment with the packages that the tests need, unless it is there.
set -eu
requirements=$(dirname "$0")/requirements.txt
cmp -s "$requirements" "$2/requirements.txt" && exit
"$1" -m venv --clear "$2"
"$2/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check --requirement "$requirements"
cp "$requirements" "$2/requirements.txt"
