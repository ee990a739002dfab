// The program of docs/kokkos.md. check_snippets.py checks that the two agree.
#include <coset/algorithms/segmented_sort.hpp>

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<int*> keys("keys", 1000);
  const Kokkos::View<int*> offsets("offsets", 11);
  Kokkos::parallel_for(1000, KOKKOS_LAMBDA(int i) { keys(i) = 999 - i; });
  Kokkos::parallel_for(11, KOKKOS_LAMBDA(int i) { offsets(i) = 100 * i; });

  coset::Workspace<Kokkos::DefaultExecutionSpace> workspace;
  coset::segmented_sort(space, keys, offsets, workspace);
  space.fence();

  const auto sorted = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), keys);
  return sorted(0) == 900 && sorted(999) == 99 ? 0 : 1;
}
