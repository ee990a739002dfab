// Orders particles by cell, adds up the mass in each cell, and finds the heaviest cells.
#include <Kokkos_Core.hpp>
#include <coset/algorithms/permute.hpp>
#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/reduce_by_key.hpp>
#include <coset/algorithms/top_k.hpp>

#include <cstdint>
#include <initializer_list>
#include <iostream>
#include <string>
#include <vector>

using Space = Kokkos::DefaultExecutionSpace;

template <class T>
Kokkos::View<T*> make_view(const char* label, std::initializer_list<T> items) {
  const Kokkos::View<T*> view(std::string(label), items.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(items.begin(), items.size()));
  return view;
}

/// Prints the view, and tells whether it holds what it should.
template <class T>
bool show(const Kokkos::View<T*>& view, const std::vector<T>& expected) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  const std::vector<T> items(host.data(), host.data() + host.size());
  std::cout << view.label() << ':';
  for (const T& item : items) std::cout << ' ' << item;
  std::cout << '\n';
  return items == expected;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space space;
  coset::Workspace<Space> workspace;  // Keep it from step to step, and nothing more is allocated.

  const auto cells = make_view<std::uint32_t>("cells", {7, 2, 7, 5, 2, 2});
  const auto masses = make_view<double>("masses", {4, 1, 3, 2, 0.5, 1.5});
  const auto charges = make_view<int>("charges", {1, -1, 0, 2, -2, 3});

  // Sort the row numbers along with the cells, then move any number of views by them. Cells have three bits here.
  const auto order = make_view<std::uint32_t>("order", {0, 1, 2, 3, 4, 5});
  coset::radix_sort(space, cells, order, workspace, {.bits = {0, 3}});
  coset::permute(space, order, workspace, masses, charges);

  // One row for each cell that holds particles.
  Kokkos::View<std::uint32_t*> filled("filled cells", cells.size());
  Kokkos::View<double*> totals("their masses", cells.size());
  const Kokkos::View<std::uint64_t> count("count");
  coset::reduce_by_key(space, cells, masses, filled, totals, count, workspace);
  std::uint64_t filled_cells = 0;
  Kokkos::deep_copy(filled_cells, count);
  Kokkos::resize(filled, filled_cells);
  Kokkos::resize(totals, filled_cells);

  // The length of the output says how many to take.
  const Kokkos::View<double*> top_totals("largest masses", 2);
  const Kokkos::View<std::uint32_t*> top_cells("heaviest cells", 2);
  coset::top_k(space, totals, filled, top_totals, top_cells, workspace);

  const bool right = show(cells, {2, 2, 2, 5, 7, 7}) && show(charges, {-1, -2, 3, 2, 1, 0}) &&
                     show(filled, {2, 5, 7}) && show(totals, {3, 2, 7}) && show(top_cells, {2, 7});
  return right ? 0 : 1;
}
