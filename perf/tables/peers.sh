#!/bin/sh
# peers.sh FOLDER ARGUMENTS... runs peers.py in a virtual environment under FOLDER, which it fills from PyPI on first use.
set -eu
here=$(dirname "$0")
environment=$1/python
shift
if ! cmp -s "$here/requirements.txt" "$environment/requirements.txt"; then
  echo "Installing DuckDB and Polars into $environment" >&2
  python3 -c 'import ensurepip' 2>/dev/null || sh "$here/../../scripts/apt_install.sh" python3-venv >&2
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$here/requirements.txt" >&2
  cp "$here/requirements.txt" "$environment/"
fi
exec "$environment/bin/python" "$here/peers.py" "$@"
