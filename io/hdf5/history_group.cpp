#include <coset/io/hdf5/history_group.hpp>

#include <coset/io/hdf5/dataset.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace coset::detail::hdf5 {
namespace {

/// A dataset of /history, and the field of a report that it holds.
template <class Field>
using Column = std::pair<const char*, Field StepReport::*>;

constexpr std::array<Column<double>, 4> real_columns = {{
    {"value", &StepReport::value},
    {"dropped_l1", &StepReport::dropped_l1},
    {"dropped_l2", &StepReport::dropped_l2},
    {"seconds", &StepReport::seconds},
}};
constexpr std::array<Column<std::uint64_t>, 2> count_columns = {{
    {"terms", &StepReport::terms},
    {"peak_bytes", &StepReport::peak_bytes},
}};

template <class Stored, class Field>
void write_column(const Group& history, const Column<Field>& column, const std::vector<StepReport>& steps) {
  std::vector<Stored> values;
  values.reserve(steps.size());
  for (const StepReport& step : steps) values.push_back(static_cast<Stored>(step.*column.second));
  write_list(history, column.first, values);
}

template <class Stored, class Field>
void read_column(const Group& history, const Column<Field>& column, std::vector<StepReport>& steps) {
  const std::vector<Stored> values = read_list<Stored>(history, column.first, steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i].*column.second = static_cast<Field>(values[i]);
}

/// If a file lacks it, the cutoff of the settings held throughout.
constexpr Column<double> cutoff_column = {"cutoff", &StepReport::cutoff};

}  // namespace

void write_history(const Group& history, const std::vector<StepReport>& steps) {
  for (const auto& column : real_columns) write_column<double>(history, column, steps);
  for (const auto& column : count_columns) write_column<std::int64_t>(history, column, steps);
  write_column<double>(history, cutoff_column, steps);
}

std::vector<StepReport> read_history(const Group& history, double cutoff) {
  std::vector<StepReport> steps(length_of<double>(history, "value"), {.cutoff = cutoff});
  for (const auto& column : real_columns) read_column<double>(history, column, steps);
  for (const auto& column : count_columns) read_column<std::int64_t>(history, column, steps);
  if (history.has_member(cutoff_column.first)) read_column<double>(history, cutoff_column, steps);
  return steps;
}

void check_overlaps(const std::vector<std::vector<double>>& overlaps, std::size_t steps, std::size_t strings) {
  const auto fits = [&](const std::vector<double>& row) { return row.size() == strings; };
  if (overlaps.size() != (strings == 0 ? 0 : steps) || !std::ranges::all_of(overlaps, fits)) {
    throw std::invalid_argument("there must be one overlap for each repeat and each of the overlap strings");
  }
}

}  // namespace coset::detail::hdf5
