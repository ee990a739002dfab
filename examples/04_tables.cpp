// Wraps views as a table, groups its rows, picks columns, and takes the result through a file.
#include <Kokkos_Core.hpp>
#include <coset/algorithms/group_by.hpp>
#include <coset/algorithms/project.hpp>
#include <coset/io/table_file.hpp>

#include <cstdint>
#include <filesystem>
#include <iostream>

using Space = Kokkos::DefaultExecutionSpace;
using Table = coset::Table<Space>;

/// Readings from three sensors, by day and by night.
Table make_readings(const Space& space, std::int64_t rows) {
  const Kokkos::View<std::int32_t*> sensor("sensor", rows);
  const Kokkos::View<bool*> night("night", rows);
  const Kokkos::View<float*> kelvin("kelvin", rows);
  Kokkos::parallel_for(
      "readings", Kokkos::RangePolicy<Space>(space, 0, rows), KOKKOS_LAMBDA(std::int64_t row) {
        sensor(row) = static_cast<std::int32_t>(row % 3);
        night(row) = row % 4 == 0;
        kelvin(row) = static_cast<float>(290 + sensor(row) - (night(row) ? 8 : 0) + (row % 5));
      });
  return Table(space, {{"sensor", sensor}, {"night", night}, {"kelvin", kelvin}});  // shares the views
}

template <class T>
auto on_host(const Table& table, const char* column) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), table.column<T>(column));
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space space;
  coset::Workspace<Space> workspace;

  // The columns are sensor, night, count_0, mean_1 and peak.
  using enum coset::Statistic;
  const Table groups = coset::group_by(space, make_readings(space, 600'000), {"sensor", "night"},
                                       {{count}, {mean, "kelvin"}, {max, "kelvin", "peak"}}, workspace);

  const std::filesystem::path file = "04_tables.h5";
  coset::write_table(space, file, coset::project(space, groups, {"mean_1", "sensor", "night"}));
  const Table means = coset::read_table(space, file);
  std::filesystem::remove(file);

  const auto sensor = on_host<std::int32_t>(means, "sensor");
  const auto night = on_host<bool>(means, "night");
  const auto kelvin = on_host<double>(means, "mean_1");
  bool as_expected = means.rows() == 6;
  for (std::uint64_t row = 0; row < means.rows(); ++row) {
    std::cout << "sensor " << sensor(row) << (night(row) ? " by night: " : " by day:   ") << kelvin(row) << " K\n";
    as_expected = as_expected && kelvin(row) == 292 + sensor(row) - (night(row) ? 8 : 0);
  }
  return as_expected ? 0 : 1;
}
