#include <coset/io/result_file.hpp>

#include <coset/io/hdf5/dataset.hpp>
#include <coset/io/hdf5/file_header.hpp>
#include <coset/io/hdf5/group.hpp>
#include <coset/io/hdf5/sum_group.hpp>
#include <coset/io/replace_file.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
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

void write_history(const Group& history, const std::vector<StepReport>& steps) {
  for (const auto& column : real_columns) write_column<double>(history, column, steps);
  for (const auto& column : count_columns) write_column<std::int64_t>(history, column, steps);
}

std::vector<StepReport> read_history(const Group& history) {
  std::vector<StepReport> steps(Dataset::open(history, "value", number_type<double>()).shape().rows);
  for (const auto& column : real_columns) read_column<double>(history, column, steps);
  for (const auto& column : count_columns) read_column<std::int64_t>(history, column, steps);
  return steps;
}

void write_count(const Group& group, const std::string& name, std::uint64_t count) {
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  group.write_number(name, static_cast<std::int64_t>(std::min(count, largest)));
}

std::size_t read_count(const Group& group, const std::string& name) {
  const auto count = group.read_number<std::int64_t>(name);
  if (count < 0) throw Error("attribute '" + name + "' of " + group.path_of("") + " is negative");
  return static_cast<std::size_t>(count);
}

std::vector<std::uint8_t> state_bits(const std::string& state, std::size_t qubits) {
  if (!state.empty() && (state.size() != qubits || state.find_first_not_of("01") != std::string::npos)) {
    throw std::invalid_argument("the state must be a '0' or '1' for each of " + std::to_string(qubits) + " qubits");
  }
  std::vector<std::uint8_t> bits(qubits);
  std::ranges::transform(state, bits.begin(), [](char digit) { return digit == '1'; });
  return bits;
}

void write_settings(const Group& group, const RunSettings& settings) {
  group.write_string("circuit", settings.circuit);
  write_count(group, "qubits", settings.qubits);
  write_count(group, "repeat", settings.options.repeat);
  group.write_number("cutoff", settings.options.cutoff);
  if (settings.options.max_weight) write_count(group, "max_weight", *settings.options.max_weight);
  group.write_string("backend", settings.backend);
  write_list(group, "state", state_bits(settings.options.state, settings.qubits));

  SumWriter observable(group.create_group("observable"), settings.qubits, settings.observable.size());
  observable.append(settings.observable);
  observable.close();
}

RunSettings read_settings(const Group& group) {
  RunSettings settings;
  settings.circuit = group.read_string("circuit");
  settings.qubits = read_count(group, "qubits");
  settings.options.repeat = read_count(group, "repeat");
  settings.options.cutoff = group.read_number<double>("cutoff");
  if (group.has_attribute("max_weight")) settings.options.max_weight = read_count(group, "max_weight");
  settings.backend = group.read_string("backend");
  for (const std::uint8_t bit : read_list<std::uint8_t>(group, "state", settings.qubits)) {
    if (bit > 1) throw Error(group.path_of("state") + " holds a value other than 0 and 1");
    settings.options.state += bit == 1 ? '1' : '0';
  }
  settings.observable = read_sum(group.open_group("observable"), settings.qubits);
  return settings;
}

void write_final_sum(const Group& group, std::size_t qubits, const PropagatedSum& sum) {
  group.write_string("order", "magnitude");
  SumWriter writer(group, qubits, sum.size());
  sum.for_each_chunk([&](const PauliSum& chunk) { writer.append(chunk); });
  writer.close();
}

}  // namespace

void write_result(const std::filesystem::path& file, const RunSettings& settings, const PropagateResult& result) {
  const LibraryUse library;
  detail::replace_file(file, [&](const std::filesystem::path& draft) {
    Group root = Group::create_file(draft);
    write_header(root, "result");
    write_settings(root.create_group("settings"), settings);
    write_history(root.create_group("history"), result.steps);
    write_final_sum(root.create_group("sum"), settings.qubits, result.sum);
    root.close();
  });
}

SavedResult read_result(const std::filesystem::path& file) {
  const LibraryUse library;
  try {
    const Group root = Group::open_file(file);
    check_header(root, "result");
    SavedResult result{read_settings(root.open_group("settings")), read_history(root.open_group("history")), {}};
    result.sum = read_sum(root.open_group("sum"), result.settings.qubits);
    return result;
  } catch (const Error& error) {
    throw InputError(file.string(), error.what());
  }
}

}  // namespace coset
