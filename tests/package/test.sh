#!/bin/sh
# test.sh BUILD SCRATCH [-DNAME=VALUE...] installs a build, moves the installation, and uses it from project/.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
build=$1
scratch=$2
shift 2
prefix="$scratch/moved here"

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

configure() {
  folder=$scratch/$1
  shift
  cmake -S "$source/tests/package/project" -B "$folder" "-DCoset_ROOT=$prefix" "$@"
}

build_and_run() {
  cmake --build "$folder"
  ctest --test-dir "$folder" --output-on-failure --no-tests=error
}

rm -rf "$scratch"
cmake --install "$build" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$prefix"
if grep -F -e "$source/" -e "$build/" -e "$COSET_CACHE_DIR/" "$prefix"/lib*/cmake/Coset/*; then
  fail "the package points into the sources, the build or the cache"
fi
"$prefix/bin/coset" run "$source/examples/kicked_ising/step.qasm" --observable Z62

if grep -qiE '^set\(Coset_HAS_CUDA (ON|1|TRUE|YES)' "$prefix"/lib*/cmake/Coset/CosetConfig.cmake; then
  echo "== With CUDA, a path with a space is refused"
  configure spaced "$@" 2>&1 | tr -s '\n ' ' ' | grep -F 'cannot take a path with a space' ||
    fail "a path that nvcc_wrapper would split was not refused"
  mv "$prefix" "$scratch/moved"
  prefix=$scratch/moved
fi

echo "== The targets are the promised ones"
targets=$(sed -n 's/^add_library(Coset::\([a-z_]*\) .*/\1/p' "$prefix"/lib*/cmake/Coset/* | grep -v '^detail_' | sort | xargs)
[ "$targets" = "algebra algorithms io model simulation tables" ] || fail "the public targets are: $targets"

echo "== The sort alone needs only Kokkos"
configure sort "$@" -DSORT_ONLY=ON --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON \
  -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DCMAKE_DISABLE_FIND_PACKAGE_KokkosKernels=ON
build_and_run
kokkos=$(sed -n 's/^Kokkos_DIR:[A-Z]*=//p' "$folder/CMakeCache.txt")

echo "== All of it, in a project that has found Kokkos and MPI itself"
configure all "$@" -DOWN_KOKKOS=ON "-DKokkos_DIR=$kokkos"
build_and_run
if grep -rF -e "$build/include" -e "$COSET_CACHE_DIR/" "$folder" --include=*.make --include=*.ninja --include=link.txt; then
  fail "the project was built with files from outside the installation"
fi

echo "== Another Kokkos is refused"
mkdir "$scratch/other"
cat >"$scratch/other/KokkosConfig.cmake" <<'END'
add_library(Kokkos::kokkos INTERFACE IMPORTED)
set(Kokkos_DEVICES THREADS)
set(Kokkos_VERSION 4.0.0)
END
configure sort "-DKokkos_DIR=$scratch/other" 2>&1 | tr -s '\n ' ' ' | grep -F 'but the project has Kokkos 4.0.0 (THREADS)' ||
  fail "a Kokkos of another version was not refused by name"
