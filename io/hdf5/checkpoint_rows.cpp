#include <coset/io/hdf5/checkpoint_rows.hpp>

#include <coset/io/hdf5/shared_file.hpp>
#include <coset/simulation/run/run_identity.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace coset::detail::hdf5 {
namespace {

static_assert(std::endian::native == std::endian::little, "rows go to the file as they lie in memory");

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

/// For each word of a key, the bits that belong to no slot.
std::vector<Word> spare_bits(std::size_t key_words, std::uint64_t slots) {
  std::vector<Word> spare(key_words, ~Word{0});
  for (std::size_t w = 0; w < key_words && 32 * w < slots; ++w) {
    spare[w] = slots >= 32 * (w + 1) ? 0 : ~Word{0} << 2 * (slots % 32);
  }
  return spare;
}

bool is_term(const Word* row, std::span<const Word> spare) {
  Word stray = 0;
  for (std::size_t w = 0; w < spare.size(); ++w) stray |= row[w] & spare[w];
  const auto coefficient = bit_cast<double>(row[spare.size()]);
  return stray == 0 && std::isfinite(coefficient) && coefficient != 0;
}

/// The ranges of rows that the ranks wrote.
struct Parts {
  std::vector<std::uint64_t> ends;
  std::vector<Word> checksums;

  Parts(const Group& sum, std::uint64_t terms) : ends{terms}, checksums{sum.read_number<Word>("checksum")} {
    if (!sum.has_member("part_ends")) return;
    const Word of_all = checksums[0];
    ends = read_list<std::uint64_t>(sum, "part_ends", length_of<std::uint64_t>(sum, "part_ends"));
    checksums = read_list<Word>(sum, "part_checksums", ends.size());
    if (ends.empty() || ends.back() != terms || !std::ranges::is_sorted(ends) ||
        std::reduce(checksums.begin(), checksums.end()) != of_all) {
      throw Error(sum.path_of("part_ends") + " is damaged: the parts do not add up to the sum");
    }
  }

  std::size_t holding(std::uint64_t row) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(ends, row) - ends.begin());
  }

  /// Adds the checksums of some rows, from row `first` on, to those of their parts.
  void add_checksums(std::uint64_t first, std::span<const Word> rows, std::size_t row_words, std::span<Word> to) const {
    for (std::size_t part = holding(first); !rows.empty(); first = ends[part++]) {
      const std::size_t words = std::min<std::uint64_t>(rows.size(), (ends[part] - first) * row_words);
      to[part] += checksum_of(rows.first(words), row_words);
      rows = rows.subspan(words);
    }
  }

  std::string describe(std::size_t part) const {
    if (ends.size() == 1) return {};
    return ", in the part that rank " + std::to_string(part) + " of " + std::to_string(ends.size()) + " wrote";
  }
};

/// Returns their checksum.
Word write_part(RangeWriter& writer, const Snapshot& snapshot, std::size_t group,
                const Checkpointer::GroupSource& visit_group) {
  const auto row_words = static_cast<std::size_t>(snapshot.key_words) + 1;
  std::uint64_t written = 0;
  Word checksum = 0;
  std::vector<Word> block;
  const auto write_block = [&] {
    checksum += checksum_of(block, row_words);
    writer.append(std::as_bytes(std::span(block)));
    written += block.size() / row_words;
    block.clear();
  };
  const std::size_t full = divide_up(block_words, row_words) * row_words;
  visit_group(group, [&](std::span<const Word> rows) {
    while (!rows.empty()) {
      const std::span<const Word> part = rows.first(std::min(rows.size(), full - block.size()));
      block.insert(block.end(), part.begin(), part.end());
      rows = rows.subspan(part.size());
      if (block.size() == full) write_block();
    }
  });
  write_block();
  if (written != snapshot.groups[group].own_terms) throw std::logic_error("a sum has fewer terms than it announced");
  return checksum;
}

void write_group(const Ranks& ranks, const std::filesystem::path& file, const Group* root, const Snapshot& snapshot,
                 std::size_t group, const Checkpointer::GroupSource& visit_group) {
  const std::uint64_t own_terms = snapshot.groups[group].own_terms;
  const auto row_words = static_cast<std::uint64_t>(snapshot.key_words) + 1;
  const auto open = [&] { return root->open_group(name_of_saved_group(group, snapshot.groups.size())); };
  std::uint64_t first_byte = 0;
  if (root != nullptr) {
    first_byte = Dataset::lay_out(open(), "rows", number_type<Word>(), {snapshot.groups[group].terms, row_words});
  }
  std::vector<std::uint64_t> ends = ranks.gather({&own_terms, 1});
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const std::uint64_t row_bytes = row_words * sizeof(Word);
  RangeWriter writer(file, ranks.sum(first_byte) + (ends[ranks.rank()] - own_terms) * row_bytes, own_terms * row_bytes,
                     "cannot write /sum/rows");
  const Word checksum = write_part(writer, snapshot, group, visit_group);
  if (root == nullptr) writer.sync();

  const std::vector<Word> checksums = ranks.gather({&checksum, 1});
  if (root == nullptr) return;
  const Group sum = open();
  sum.write_number("checksum", std::reduce(checksums.begin(), checksums.end()));
  if (ranks.size() == 1) return;
  write_list(sum, "part_ends", ends);
  write_list(sum, "part_checksums", checksums);
}

}  // namespace

std::string name_of_saved_group(std::size_t group, std::size_t groups) {
  return group + 1 == groups ? "sum" : "ahead_" + std::to_string(group);
}

std::size_t count_saved_groups(const Group& root) {
  if (root.read_count("format_version") == 1) return 1;
  return 1 + root.open_group("progress").read_count("groups_ahead");
}

Dataset open_stored_rows(const Group& sum) {
  Dataset rows = Dataset::open(sum, "rows", number_type<Word>());
  const std::uint64_t columns = std::clamp<std::uint64_t>(rows.shape().columns.value_or(0), 2, 1 << 28);
  rows.require({sum.read_count("terms"), columns});
  return rows;
}

void write_stored_rows(const Ranks& ranks, const std::filesystem::path& file, const Group* root,
                       const Snapshot& snapshot, const Checkpointer::GroupSource& visit_group) {
  for (std::size_t group = 0; group < snapshot.groups.size(); ++group) {
    write_group(ranks, file, root, snapshot, group, visit_group);
  }
}

void read_stored_rows(const Ranks& ranks, const Group& root, std::size_t group, std::uint64_t most_rows,
                      const Checkpointer::RowVisitor& visit) {
  const Group sum = root.open_group(name_of_saved_group(group, count_saved_groups(root)));
  const Dataset dataset = open_stored_rows(sum);
  const std::uint64_t terms = dataset.shape().rows;
  const std::size_t row_words = dataset.shape().columns.value_or(0);
  const std::vector<Word> spare =
      spare_bits(row_words - 1, length_of<std::int64_t>(root.open_group("sum"), "qubit_of_slot"));
  const Parts parts(sum, terms);

  const std::string failure = sum.path_of("rows") + " is damaged: ";
  const std::uint64_t share = divide_up<std::uint64_t>(terms, ranks.size());
  const std::uint64_t end = std::min(terms, share * (ranks.rank() + 1));
  std::vector<Word> checksums(parts.ends.size());
  std::vector<Word> block;
  for (std::uint64_t done = 0; done < share; done += most_rows) {
    const std::uint64_t first = std::min(end, share * ranks.rank() + done);
    const std::uint64_t rows = std::min(most_rows, end - first);
    block.resize(rows * row_words);
    dataset.read(first, rows, block.data());
    for (std::uint64_t row = first; row < first + rows; ++row) {
      const std::span words(&block[(row - first) * row_words], row_words);
      if (is_term(words.data(), spare)) continue;
      const bool is_blank = std::ranges::all_of(words, [](Word word) { return word == 0; });
      throw Error(failure + "row " + std::to_string(row) + (is_blank ? " is missing" : " is no term") +
                  parts.describe(parts.holding(row)));
    }
    parts.add_checksums(first, block, row_words, checksums);
    visit(block);
  }
  ranks.add(checksums);
  const auto wrong =
      static_cast<std::size_t>(std::ranges::mismatch(checksums, parts.checksums).in1 - checksums.begin());
  if (wrong < checksums.size()) throw Error(failure + "it does not match its checksum" + parts.describe(wrong));
}

}  // namespace coset::detail::hdf5
