#!/usr/bin/env bash
# run.sh [SECONDS [TARGET...]] fuzzes each parser for that long, by default 600, with libFuzzer under ASan and UBSan.
# The targets are the folders of seeds/. Corpora and findings are kept in build/fuzz/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

seconds=${1:-600}
targets=("${@:2}")
if [[ ${#targets[@]} -eq 0 ]]; then targets=(tests/fuzz/seeds/*); fi

if [[ -z ${CXX:-} ]]; then
  sh scripts/apt_install.sh clang-19 libclang-rt-19-dev cmake make libfmt-dev libutfcpp-dev nlohmann-json3-dev
  export CXX=clang++-19
fi
cmake -S tests/fuzz/libfuzzer -B build/fuzz
cmake --build build/fuzz --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"

for target in "${targets[@]##*/}"; do
  echo "== $target"
  mkdir -p "build/fuzz/corpus/$target"
  time "build/fuzz/fuzz-$target" -max_total_time="$seconds" -max_len=4096 -timeout=60 -verbosity=0 -print_final_stats=1 \
    -artifact_prefix="build/fuzz/$target-" "build/fuzz/corpus/$target" "tests/fuzz/seeds/$target"
done
