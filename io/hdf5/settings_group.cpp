#include <coset/io/hdf5/settings_group.hpp>

#include <coset/core/wording.hpp>
#include <coset/io/hdf5/file.hpp>
#include <coset/io/hdf5/run_groups.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>

namespace coset::detail::hdf5 {
namespace {

void write_count(const Group& group, const std::string& name, std::uint64_t count) {
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  group.write_number(name, static_cast<std::int64_t>(std::min(count, largest)));
}

std::optional<std::size_t> count_if_any(const Group& group, const std::string& name) {
  return group.has_attribute(name) ? std::optional<std::size_t>(group.read_count(name)) : std::nullopt;
}

std::string string_if_any(const Group& group, const std::string& name) {
  return group.has_attribute(name) ? group.read_string(name) : "";
}

void write_sum(const Group& group, std::size_t qubits, const PauliSum& sum) {
  SumWriter writer(group, qubits, sum.size());
  writer.append(sum);
  writer.close();
}

void write_state(const Group& group, const ProductState& state, std::size_t qubits) {
  if (!state.empty() && state.size() != qubits) {
    throw std::invalid_argument("the state has " + counted(state.size(), "qubit") + ", but the circuit has " +
                                with_commas(qubits));
  }
  if (const std::optional<std::string> labels = state.labels();
      labels && labels->find_first_not_of("01") == std::string::npos) {
    std::vector<std::uint8_t> bits(qubits);
    std::ranges::transform(*labels, bits.begin(), [](char digit) { return digit == '1'; });
    write_list(group, "state", bits);
    return;
  }
  std::vector<std::vector<double>> rows(qubits);
  for (std::size_t qubit = 0; qubit < qubits; ++qubit) rows[qubit] = {state[qubit].x, state[qubit].y, state[qubit].z};
  write_rows(group, "bloch", rows, 3);
}

ProductState read_state(const Group& group, std::size_t qubits) {
  std::vector<BlochVector> vectors;
  if (group.has_member("bloch")) {
    for (const std::vector<double>& row : read_rows<double>(group, "bloch", qubits, 3)) {
      vectors.push_back({row[0], row[1], row[2]});
    }
  } else {
    for (const std::uint8_t bit : read_list<std::uint8_t>(group, "state", qubits)) {
      if (bit > 1) throw Error(group.path_of("state") + " holds a value other than 0 and 1");
      vectors.push_back({.z = bit == 1 ? -1.0 : 1.0});
    }
  }
  try {
    return ProductState(std::move(vectors));
  } catch (const std::invalid_argument& error) {
    throw Error(group.path_of("bloch") + ": " + error.what());
  }
}

void write_options(const Group& group, const PropagateOptions& options, std::size_t qubits) {
  write_count(group, "repeat", options.repeat);
  group.write_number("cutoff", options.cutoff);
  group.write_string("direction", options.direction == Direction::schrodinger ? "schrodinger" : "heisenberg");
  write_count(group, "dense_gates", options.dense_gates ? 1 : 0);
  write_count(group, "reorder", options.reorder ? 1 : 0);
  write_count(group, "raise_cutoff", options.raise_cutoff ? 1 : 0);
  write_count(group, "max_terms_interval", options.max_terms_interval);
  if (options.max_weight) write_count(group, "max_weight", *options.max_weight);
  if (options.max_terms) write_count(group, "max_terms", *options.max_terms);
  if (options.memory_budget) write_count(group, "memory_budget", *options.memory_budget);
  write_state(group, options.state, qubits);
}

Direction read_direction(const Group& group) {
  const std::string name = string_if_any(group, "direction");
  if (name.empty() || name == "heisenberg") return Direction::heisenberg;
  if (name == "schrodinger") return Direction::schrodinger;
  throw Error("attribute 'direction' of " + group.path_of("") + " is neither heisenberg nor schrodinger");
}

PropagateOptions read_options(const Group& group, std::size_t qubits) {
  PropagateOptions options;
  options.repeat = group.read_count("repeat");
  options.cutoff = group.read_number<double>("cutoff");
  options.direction = read_direction(group);
  options.dense_gates = count_if_any(group, "dense_gates").value_or(0) != 0;
  options.reorder = count_if_any(group, "reorder").value_or(0) != 0;
  options.raise_cutoff = count_if_any(group, "raise_cutoff").value_or(0) != 0;
  options.max_terms_interval = count_if_any(group, "max_terms_interval").value_or(options.max_terms_interval);
  options.max_weight = count_if_any(group, "max_weight");
  options.max_terms = count_if_any(group, "max_terms");
  options.memory_budget = count_if_any(group, "memory_budget");
  options.state = read_state(group, qubits);
  return options;
}

}  // namespace

void write_settings(const Group& group, const RunSettings& settings) {
  group.write_string("circuit", settings.circuit);
  write_count(group, "qubits", settings.qubits);
  group.write_string("backend", settings.backend);
  if (!settings.noise.empty()) group.write_string("noise", settings.noise);
  if (!settings.prepare.empty()) group.write_string("prepare", settings.prepare);
  write_options(group, settings.options, settings.qubits);
  write_sum(group.create_group("observable"), settings.qubits, settings.observable);
  if (!settings.overlap_strings.empty()) {
    write_sum(group.create_group("overlap_strings"), settings.qubits, settings.overlap_strings);
  }
  if (settings.evolution) {
    group.write_number("time", settings.evolution->time);
    write_count(group, "order", settings.evolution->order);
    write_sum(group.create_group("hamiltonian"), settings.qubits, settings.evolution->hamiltonian);
  }
}

RunSettings read_settings(const Group& group) {
  RunSettings settings;
  settings.circuit = group.read_string("circuit");
  settings.qubits = group.read_count("qubits");
  settings.backend = group.read_string("backend");
  settings.noise = string_if_any(group, "noise");
  settings.prepare = string_if_any(group, "prepare");
  settings.options = read_options(group, settings.qubits);
  settings.observable = read_sum(group.open_group("observable"), settings.qubits);
  if (group.has_member("overlap_strings")) {
    settings.overlap_strings = read_sum(group.open_group("overlap_strings"), settings.qubits);
  }
  if (group.has_member("hamiltonian")) {
    settings.evolution = {.hamiltonian = read_sum(group.open_group("hamiltonian"), settings.qubits),
                          .time = group.read_number<double>("time"),
                          .order = static_cast<int>(group.read_count("order"))};
  }
  return settings;
}

}  // namespace coset::detail::hdf5
