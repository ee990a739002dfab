#include <coset/io/hdf5/checkpoint_groups.hpp>

#include <coset/io/hdf5/checkpoint_rows.hpp>
#include <coset/io/hdf5/history_group.hpp>

#include <array>
#include <cmath>

namespace coset::detail::hdf5 {
namespace {

std::array<Word*, 8> words_of(Dropped& tally) {
  auto& [small, heavy] = tally;
  return {&small.magnitudes.low, &small.magnitudes.high, &small.squares.low, &small.squares.high,
          &heavy.magnitudes.low, &heavy.magnitudes.high, &heavy.squares.low, &heavy.squares.high};
}

double read_magnitude(const Group& group, const std::string& name, double most = HUGE_VAL) {
  const auto number = group.read_number<double>(name);
  if (number >= 0 && number <= most) return number;
  throw Error("attribute '" + name + "' of " + group.path_of("") + " is out of range");
}

}  // namespace

void write_traits(const Group& root, const std::vector<RunTrait>& traits) {
  const Group run = root.create_group("run");
  for (const RunTrait& trait : traits) run.write_string(trait.name, trait.value);
}

void check_traits(const Group& root, const std::vector<RunTrait>& traits) {
  const Group run = root.open_group("run");
  std::string differences;
  bool has_other_setting = false;
  for (const auto& [name, value, noun] : traits) {
    if (has_other_setting && !noun.empty()) continue;  // a digest may depend on the settings, which come first
    const std::string saved = run.read_string(name);
    if (saved == value) continue;
    if (!differences.empty()) differences += "; ";
    if (noun.empty()) {
      has_other_setting = true;
      differences.append(name).append(" was ").append(saved).append(", and is now ").append(value);
    } else {
      differences.append("the ").append(noun).append(" differs");
    }
  }
  if (!differences.empty()) throw Error("is the checkpoint of another run: " + differences);
}

void write_snapshot(const Group& root, const Snapshot& snapshot) {
  write_history(root.create_group("history"), snapshot.steps);

  const Group progress = root.create_group("progress");
  progress.write_number("gates_done", static_cast<std::int64_t>(snapshot.gates_done));
  progress.write_number("seconds", snapshot.seconds);
  TruncationState truncation = snapshot.truncation;
  progress.write_number("cutoff", truncation.cutoff);
  progress.write_number("dropped_l1", truncation.settled.l1);
  progress.write_number("dropped_l2", truncation.settled.l2);
  std::vector<Word> tally;
  for (const Word* const word : words_of(truncation.tally)) tally.push_back(*word);
  write_list(progress, "dropped_tally", tally);

  const std::size_t groups = snapshot.groups.size();
  if (groups > 1) progress.write_number("groups_ahead", static_cast<std::int64_t>(groups - 1));
  for (std::size_t group = 0; group < groups; ++group) {
    const Group sum = root.create_group(name_of_saved_group(group, groups));
    sum.write_number("terms", static_cast<std::int64_t>(snapshot.groups[group].terms));
    if (group + 1 == groups) return write_list(sum, "qubit_of_slot", snapshot.qubit_of_slot);
    sum.write_number("operations", static_cast<std::int64_t>(snapshot.groups[group].operations_ahead));
  }
}

Snapshot read_snapshot(const Group& root) {
  Snapshot snapshot;
  const Group progress = root.open_group("progress");
  snapshot.gates_done = progress.read_count("gates_done");
  snapshot.seconds = read_magnitude(progress, "seconds", 1e9);
  TruncationState& truncation = snapshot.truncation;
  truncation.cutoff = read_magnitude(progress, "cutoff");
  truncation.settled = {read_magnitude(progress, "dropped_l1"), read_magnitude(progress, "dropped_l2")};
  const std::array<Word*, 8> words = words_of(truncation.tally);
  const std::vector<Word> tally = read_list<Word>(progress, "dropped_tally", words.size());
  for (std::size_t i = 0; i < words.size(); ++i) *words[i] = tally[i];

  const Group history = root.open_group("history");
  history.require("cutoff");
  snapshot.steps = read_history(history, truncation.cutoff);

  const Group sum = root.open_group("sum");
  snapshot.qubit_of_slot = read_list<std::int64_t>(sum, "qubit_of_slot", length_of<std::int64_t>(sum, "qubit_of_slot"));
  const Shape shape = open_stored_rows(sum).shape();
  snapshot.key_words = static_cast<int>(shape.columns.value_or(0) - 1);
  for (std::size_t group = 0, groups = count_saved_groups(root); group + 1 < groups; ++group) {
    const Group ahead = root.open_group(name_of_saved_group(group, groups));
    const SavedGroup saved{.terms = ahead.read_count("terms"), .operations_ahead = ahead.read_count("operations")};
    open_stored_rows(ahead).require({saved.terms, shape.columns});
    if (saved.operations_ahead == 0 ||
        (group > 0 && saved.operations_ahead > snapshot.groups.back().operations_ahead)) {
      throw Error("attribute 'operations' of " + ahead.path_of("") + " is out of range");
    }
    snapshot.groups.push_back(saved);
  }
  snapshot.groups.push_back({.terms = shape.rows});
  return snapshot;
}

}  // namespace coset::detail::hdf5
