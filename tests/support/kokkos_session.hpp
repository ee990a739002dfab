#pragma once

#include <functional>

namespace coset::test {

/// Starts Kokkos, calls `body`, finalizes Kokkos, and returns what `body` returned.
/// OMP_NUM_THREADS sets the number of host threads.
int run_with_kokkos(const std::function<int()>& body);

}  // namespace coset::test
