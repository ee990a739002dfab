#include <coset/io/hdf5/checkpoint_groups.hpp>

#include <coset/io/hdf5/dataset.hpp>
#include <coset/io/hdf5/history_group.hpp>
#include <coset/simulation/engine/run_traits.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace coset::detail::hdf5 {
namespace {

/// Rows go through memory in blocks that stay in a core's cache.
constexpr std::size_t block_words = std::size_t{1} << 16;

/// A sum over the rows, so it is the same in any order and the writers of the parts can add up theirs.
Word checksum_of(std::span<const Word> rows, std::size_t row_words) {
  Word checksum = 0;
  for (std::size_t at = 0; at < rows.size(); at += row_words) {
    Digest digest;
    for (const Word word : rows.subspan(at, row_words)) digest.add(word);
    checksum += digest.value();
  }
  return checksum;
}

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

Dataset open_rows(const Group& sum) {
  Dataset rows = Dataset::open(sum, "rows", number_type<Word>());
  const std::uint64_t columns = std::clamp<std::uint64_t>(rows.shape().columns.value_or(0), 2, 1 << 28);
  rows.require({sum.read_count("terms"), columns});
  return rows;
}

/// For each word of a key, the bits that belong to no slot.
std::vector<Word> spare_bits(std::size_t key_words, std::uint64_t slots) {
  std::vector<Word> spare(key_words, ~Word{0});
  for (std::size_t w = 0; w < key_words && 32 * w < slots; ++w) {
    spare[w] = slots >= 32 * (w + 1) ? 0 : ~Word{0} << 2 * (slots % 32);
  }
  return spare;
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

  const Group sum = root.create_group("sum");
  sum.write_number("terms", static_cast<std::int64_t>(snapshot.terms));
  write_list(sum, "qubit_of_slot", snapshot.qubit_of_slot);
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
  const Shape shape = open_rows(sum).shape();
  snapshot.terms = shape.rows;
  snapshot.key_words = static_cast<int>(shape.columns.value_or(0) - 1);
  return snapshot;
}

void write_stored_rows(const Group& root, const Snapshot& snapshot,
                       const std::function<void(const Checkpointer::RowVisitor&)>& visit_rows) {
  const Group sum = root.open_group("sum");
  const auto row_words = static_cast<std::size_t>(snapshot.key_words) + 1;
  Dataset dataset = Dataset::create_contiguous(sum, "rows", number_type<Word>(), {snapshot.terms, row_words});
  std::uint64_t written = 0;
  Word checksum = 0;
  std::vector<Word> block;
  const auto write_block = [&] {
    checksum += checksum_of(block, row_words);
    dataset.write(written, block.size() / row_words, block.data());
    written += block.size() / row_words;
    block.clear();
  };
  const std::size_t full = divide_up(block_words, row_words) * row_words;
  visit_rows([&](std::span<const Word> rows) {
    while (!rows.empty()) {
      const std::span<const Word> part = rows.first(std::min(rows.size(), full - block.size()));
      block.insert(block.end(), part.begin(), part.end());
      rows = rows.subspan(part.size());
      if (block.size() == full) write_block();
    }
  });
  write_block();
  if (written != snapshot.terms) throw std::logic_error("a sum has fewer terms than it announced");
  dataset.close();
  sum.write_number("checksum", checksum);
}

void read_stored_rows(const Group& root, std::uint64_t most_rows, const Checkpointer::RowVisitor& visit) {
  const Group sum = root.open_group("sum");
  const Dataset dataset = open_rows(sum);
  const std::uint64_t terms = dataset.shape().rows;
  const std::size_t row_words = dataset.shape().columns.value_or(0);
  const std::vector<Word> spare = spare_bits(row_words - 1, length_of<std::int64_t>(sum, "qubit_of_slot"));
  const auto is_valid = [&](const Word* row) {
    Word stray = 0;
    for (std::size_t w = 0; w < spare.size(); ++w) stray |= row[w] & spare[w];
    const auto coefficient = bit_cast<double>(row[spare.size()]);
    return stray == 0 && std::isfinite(coefficient) && coefficient != 0;
  };

  const std::string failure = sum.path_of("rows") + " is damaged: ";
  Word checksum = 0;
  std::vector<Word> block;
  for (std::uint64_t first = 0; first < terms; first += block.size() / row_words) {
    const std::uint64_t rows = std::min(most_rows, terms - first);
    block.resize(rows * row_words);
    dataset.read(first, rows, block.data());
    for (std::uint64_t row = 0; row < rows; ++row) {
      if (!is_valid(&block[row * row_words]))
        throw Error(failure + "row " + std::to_string(first + row) + " is no term");
    }
    checksum += checksum_of(block, row_words);
    visit(block);
  }
  if (checksum != sum.read_number<Word>("checksum")) throw Error(failure + "it does not match its checksum");
}

}  // namespace coset::detail::hdf5
