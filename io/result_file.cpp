#include <coset/io/result_file.hpp>

#include <coset/io/hdf5/dataset.hpp>
#include <coset/io/hdf5/file_header.hpp>
#include <coset/io/hdf5/group.hpp>
#include <coset/io/hdf5/settings_group.hpp>
#include <coset/io/hdf5/sum_group.hpp>
#include <coset/io/replace_file.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace coset {
namespace {

using detail::hdf5::Dataset;
using detail::hdf5::Error;
using detail::hdf5::Group;
using detail::hdf5::LibraryUse;
using detail::hdf5::number_type;
using detail::hdf5::read_list;
using detail::hdf5::read_rows;
using detail::hdf5::SumWriter;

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

std::uint64_t length_of(const Group& group, const std::string& name) {
  return Dataset::open(group, name, number_type<double>()).shape().rows;
}

/// If a file lacks it, the cutoff of the settings held throughout.
constexpr Column<double> cutoff_column = {"cutoff", &StepReport::cutoff};

void write_history(const Group& history, const std::vector<StepReport>& steps) {
  for (const auto& column : real_columns) write_column<double>(history, column, steps);
  for (const auto& column : count_columns) write_column<std::int64_t>(history, column, steps);
  write_column<double>(history, cutoff_column, steps);
}

std::vector<StepReport> read_history(const Group& history, double cutoff) {
  std::vector<StepReport> steps(length_of(history, "value"), {.cutoff = cutoff});
  for (const auto& column : real_columns) read_column<double>(history, column, steps);
  for (const auto& column : count_columns) read_column<std::int64_t>(history, column, steps);
  if (history.has_member(cutoff_column.first)) read_column<double>(history, cutoff_column, steps);
  return steps;
}

void write_extras(const Group& root, const RunExtras& extras, std::size_t steps, std::size_t strings) {
  const auto fits = [&](const std::vector<double>& row) { return row.size() == strings; };
  if (extras.overlaps.size() != (strings == 0 ? 0 : steps) || !std::ranges::all_of(extras.overlaps, fits)) {
    throw std::invalid_argument("there must be one overlap for each repeat and each of the overlap strings");
  }
  if (strings > 0) write_rows(root.open_group("history"), "overlaps", extras.overlaps, strings);
  if (extras.gradient) write_list(root, "gradient", *extras.gradient);
}

RunExtras read_extras(const Group& root, std::size_t steps, std::size_t strings) {
  RunExtras extras;
  if (strings > 0) extras.overlaps = read_rows<double>(root.open_group("history"), "overlaps", steps, strings);
  if (root.has_member("gradient")) extras.gradient = read_list<double>(root, "gradient", length_of(root, "gradient"));
  return extras;
}

void write_final_sum(const Group& group, std::size_t qubits, const PropagatedSum& sum) {
  group.write_string("order", "magnitude");
  SumWriter writer(group, qubits, sum.size());
  sum.for_each_chunk([&](const PauliSum& chunk) { writer.append(chunk); });
  writer.close();
}

}  // namespace

void write_result(const std::filesystem::path& file, const RunSettings& settings, const PropagateResult& result,
                  const RunExtras& extras) {
  const LibraryUse library;
  detail::replace_file(file, [&](const std::filesystem::path& draft) {
    Group root = Group::create_file(draft);
    write_header(root, "result");
    write_settings(root.create_group("settings"), settings);
    write_history(root.create_group("history"), result.steps);
    write_extras(root, extras, result.steps.size(), settings.overlap_strings.size());
    write_final_sum(root.create_group("sum"), settings.qubits, result.sum);
    root.close();
  });
}

SavedResult read_result(const std::filesystem::path& file) {
  const LibraryUse library;
  try {
    const Group root = Group::open_file(file);
    check_header(root, "result");
    SavedResult result{read_settings(root.open_group("settings")), {}, {}};
    result.steps = read_history(root.open_group("history"), result.settings.options.cutoff);
    result.extras = read_extras(root, result.steps.size(), result.settings.overlap_strings.size());
    result.sum = read_sum(root.open_group("sum"), result.settings.qubits);
    return result;
  } catch (const Error& error) {
    throw InputError(file.string(), error.what());
  }
}

}  // namespace coset
