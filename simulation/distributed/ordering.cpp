#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/core/free_memory.hpp>
#include <coset/simulation/distributed/ordering.hpp>
#include <coset/simulation/terms/arithmetic.hpp>

#include <algorithm>
#include <numeric>

namespace coset::detail {
namespace {

constexpr std::uint64_t samples_per_part = 64;

/// How many rows this rank should put in order at a time.
std::uint64_t part_rows(const TermStore& store) {
  // A row needs room for two copies and for the sort's four words. The sample may make a part too long by half.
  const std::uint64_t row_bytes = (2 * store.format().row_words() + 4) * sizeof(Word) * 3 / 2;
  // Each part takes a pass over all rows, so they are more than 256 only if the budget has no room for so few.
  const std::uint64_t least = std::max(divide_up<std::uint64_t>(1 << 20, row_bytes),
                                       std::min(store.own_size() / 256, store.budget().left() / row_bytes));
  if (store.own_size() <= least) return least;
  // Scratch that the run has freed may still be resident, so only half is taken. The budget of a GPU says nothing about
  // the host, where the parts are.
  return std::max(least, std::min(store.budget().left() / 2, free_host_bytes() / 4) / row_bytes);
}

std::vector<Word> sorted_rows(std::span<const Word> rows, const TermOrder& order, std::size_t words) {
  const std::vector<std::size_t> numbers = order.of(rows);
  std::vector<Word> sorted;
  sorted.reserve(rows.size());
  for (const std::size_t row : numbers) sorted.insert(sorted.end(), &rows[row * words], &rows[row * words] + words);
  return sorted;
}

/// Cuts the sequence of terms into parts of about equal length, at rows that are picked from a sample.
class SortedParts {
 public:
  SortedParts(const Ranks& ranks, const TermStore& store, const TermOrder& order, std::uint64_t terms,
              std::size_t parts)
      : ranks_(ranks), store_(store), order_(order), words_(store.format().row_words()), own_words_(parts) {
    // The gaps in the sample vary, since the rows may lie in a pattern.
    const std::uint64_t longest_gap = 1 + 2 * (terms / parts / samples_per_part);
    std::vector<Word> own;
    std::uint64_t gap = 0;
    for_each_row([&](const Word* row) {
      if (gap-- > 0) return;
      own.insert(own.end(), row, row + words_);
      gap = mix_bits(own.size()) % longest_gap;
    });
    // Rows of zeros pad each rank's sample, and are sorted to the end.
    const std::uint64_t samples = ranks.sum(own.size() / words_);
    own.resize(ranks.most(own.size()));
    sample_ = sorted_rows(ranks.gather(own), order, words_);
    for (std::size_t part = 1; part < parts; ++part) starts_.push_back(&sample_[part * samples / parts * words_]);
    for_each_row([&](const Word* row) { own_words_[find(row, 0, parts)] += words_; });
  }

  /// Gives rank r all rows of part `first + r`.
  std::vector<Word> collect(std::size_t first) const {
    const auto sent_words = std::span(own_words_).subspan(first, ranks_.size());
    std::vector<Word> sent(total_of(sent_words));
    std::vector<std::uint64_t> next(sent_words.size());
    std::exclusive_scan(sent_words.begin(), sent_words.end(), next.begin(), std::uint64_t{0});
    for_each_row([&](const Word* row) {
      const std::size_t part = find(row, first, next.size());
      if (part == next.size()) return;
      std::copy_n(row, words_, &sent[next[part]]);
      next[part] += words_;
    });
    if (ranks_.size() == 1) return sent;

    const std::vector<std::uint64_t> received_words = ranks_.transpose(sent_words);
    std::vector<Word> received(total_of(received_words));
    {
      const Ranks::Transfer transfer(ranks_, sent.data(), sent_words, received.data(), received_words);
    }
    return received;
  }

 private:
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    store_.visit_rows([&](std::span<const Word> rows) {
      for (std::size_t at = 0; at < rows.size(); at += words_) visit(&rows[at]);
    });
  }

  /// Which of the `count` parts from `first` on a row is in, or `count` if in none.
  std::size_t find(const Word* row, std::size_t first, std::size_t count) const {
    const auto precedes = [this](const Word* one, const Word* other) { return order_.precedes(one, other); };
    if (first > 0 && precedes(row, starts_[first - 1])) return count;
    const auto ends = std::span(starts_).subspan(first, std::min(count, starts_.size() - first));
    if (ends.size() == count && !precedes(row, ends.back())) return count;
    return static_cast<std::size_t>(std::ranges::upper_bound(ends, row, precedes) - ends.begin());
  }

  const Ranks& ranks_;
  const TermStore& store_;
  const TermOrder& order_;
  std::size_t words_;
  std::vector<std::uint64_t> own_words_;  // how much of each part this rank holds
  std::vector<Word> sample_;
  std::vector<const Word*> starts_;  // the first row of each part but the first
};

}  // namespace

TermOrder::TermOrder(const std::vector<Qubit>& qubit_of_slot, RowShape shape)
    : shape_(shape), place_of_slot_(qubit_of_slot.size()) {
  const auto slots = host::order_by_key(qubit_of_slot.size(), [&](std::size_t slot) { return qubit_of_slot[slot]; });
  for (std::size_t place = 0; place < slots.size(); ++place) place_of_slot_[slots[place]] = place;
}

std::vector<std::size_t> TermOrder::of(std::span<const Word> rows) const {
  return host::order_by_words(rows.size() / shape_.row_words(), [&](std::size_t term, std::size_t depth) {
    return word(&rows[term * shape_.row_words()], depth);
  });
}

bool TermOrder::string_precedes(const Word* key, const Word* other) const {
  for (std::size_t index = 0;; ++index) {
    const Word own = spelling(key, index);
    const Word others = spelling(other, index);
    if (own != others || own == 0) return own < others;
  }
}

Word TermOrder::word(const Word* row, std::size_t depth) const {
  return depth == 0 ? ~bit_cast<Word>(magnitude(shape_.value(row))) : spelling(row, depth - 1);
}

/// A qubit takes an octal digit: its Pauli, 4 for an identity that a factor follows, and 0 after the last factor.
Word TermOrder::spelling(const Word* key, std::size_t index) const {
  constexpr std::size_t digits = 21;
  Word word = 0444'444'444'444'444'444'444;
  std::size_t used_digits = 0;
  for (int w = 0; w < shape_.key_words(); ++w) {
    for_each_bit((key[w] | key[w] >> 1) & x_bits, [&](int bit) {
      const std::size_t place = place_of_slot_[32 * w + bit / 2];
      if (place < index * digits) return;
      const std::size_t digit = place - index * digits;
      used_digits = std::max(used_digits, digit + 1);
      if (digit < digits) word ^= (4 | (key[w] >> bit & 3)) << 3 * (digits - 1 - digit);
    });
  }
  return word & ~Word{0} << 3 * (digits - std::min(used_digits, digits));
}

Priority find_shared_priority(const Ranks& ranks, RowPort& port, std::uint64_t above, std::span<const Word> tie_hash,
                              bool is_rough) {
  PriorityDigit digit;
  for (int digits = 1;; ++digits) {
    BucketCounts counts = port.count(digit, tie_hash);
    ranks.add(counts);
    Word value = PriorityDigit::values - 1;
    for (; value > 0 && counts[value] <= above; --value) above -= counts[value];

    // The last digit of a word overlaps the one before, and agrees with it there.
    (digit.is_of_tie ? digit.known.tie : digit.known.magnitude) |= value << digit.shift;
    (digit.is_of_tie ? digit.known_bits.tie : digit.known_bits.magnitude) = ~Word{0} << digit.shift;
    if ((digits > 1 && (above == 0 || is_rough)) || digit.known_bits.tie == ~Word{0}) break;
    digit.is_of_tie = digit.is_of_tie || digit.shift == 0;
    digit.shift = std::max(0, (digit.shift == 0 ? 64 : digit.shift) - PriorityDigit::bits);
  }
  return {digit.known.tie | ~digit.known_bits.tie, digit.known.magnitude | ~digit.known_bits.magnitude};
}

void for_each_sorted_part(const Ranks& ranks, const TermStore& store, const TermOrder& order,
                          std::uint64_t small_part_rows, const std::function<void(const SortedPart&)>& visit) {
  const std::uint64_t all_terms = ranks.sum(store.own_size());
  if (all_terms == 0) return;
  const std::uint64_t rows_at_a_time =
      std::min(ranks.least(part_rows(store)) * ranks.size(), std::max(small_part_rows, all_terms / 8));
  const std::size_t count = divide_up(all_terms, rows_at_a_time) * ranks.size();
  const SortedParts parts(ranks, store, order, all_terms, count);
  const std::size_t words = store.format().row_words();
  std::uint64_t position = 0;
  for (std::size_t first = 0; first < count; first += ranks.size()) {
    const std::vector<Word> rows = sorted_rows(parts.collect(first), order, words);
    const std::uint64_t own_terms = rows.size() / words;
    const std::vector<std::uint64_t> terms = ranks.gather({&own_terms, 1});
    for (int holder = 0; holder < ranks.size(); position += terms[holder++]) {
      if (terms[holder] > 0) visit({holder, position, holder == ranks.rank() ? rows : std::span<const Word>()});
    }
  }
}

}  // namespace coset::detail
