#!/bin/sh
# run_python.sh ENVIRONMENT SCRIPT ARGUMENTS... runs a script in a virtual environment, which it fills on first use with
# the packages of the requirements.txt beside the script.
set -eu
environment=$1
requirements=$(dirname "$2")/requirements.txt
shift
if ! cmp -s "$requirements" "$environment/requirements.txt"; then
  echo "Installing the packages of $requirements from PyPI into $environment" >&2
  python3 -c 'import ensurepip' 2>/dev/null || sh "$(dirname "$0")/../scripts/apt_install.sh" python3-venv >&2
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet --disable-pip-version-check -r "$requirements" >&2
  cp "$requirements" "$environment/"
fi
exec "$environment/bin/python" -B "$@"
