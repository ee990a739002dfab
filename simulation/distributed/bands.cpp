#include <coset/simulation/distributed/bands.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace coset::detail {
namespace {

constexpr std::uint64_t samples_per_band = 64;

std::vector<Word> sorted_rows(std::span<const Word> rows, const TermOrder& order, std::size_t words) {
  std::vector<Word> sorted;
  sorted.reserve(rows.size());
  for (const std::size_t row : order.of(rows))
    sorted.insert(sorted.end(), &rows[row * words], &rows[row * words] + words);
  return sorted;
}

/// The rows that all bands but the first begin with, picked from a sample.
class BandStarts {
 public:
  BandStarts(const TermStore& store, const TermOrder& order, std::size_t bands) : order_(order) {
    const Ranks& ranks = store.ranks();
    const std::size_t words = store.format().row_words();
    const std::uint64_t stride = std::max<std::uint64_t>(1, store.size() / bands / samples_per_band);
    std::vector<Word> own;
    std::uint64_t next = 0;
    store.visit_rows([&](std::span<const Word> rows) {
      for (; next < rows.size(); next += stride * words) own.insert(own.end(), &rows[next], &rows[next] + words);
      next -= rows.size();
    });
    // Rows of zeros pad each rank's sample, and are sorted to the end.
    const std::uint64_t samples = ranks.sum(own.size() / words);
    own.resize(ranks.most(own.size()));
    sample_ = sorted_rows(ranks.gather(own), order, words);
    for (std::size_t band = 1; band < bands; ++band) starts_.push_back(&sample_[band * samples / bands * words]);
  }

  /// Which of the `count` bands from `first` on a row is in, or `count` if in none.
  std::size_t find(const Word* row, std::size_t first, std::size_t count) const {
    const auto precedes = [this](const Word* one, const Word* other) { return order_.precedes(one, other); };
    if (first > 0 && precedes(row, starts_[first - 1])) return count;
    const auto ends = std::span(starts_).subspan(first, std::min(count, starts_.size() - first));
    if (ends.size() == count && !precedes(row, ends.back())) return count;
    return static_cast<std::size_t>(std::ranges::upper_bound(ends, row, precedes) - ends.begin());
  }

 private:
  const TermOrder& order_;
  std::vector<Word> sample_;
  std::vector<const Word*> starts_;
};

/// Gives rank r all rows of band `first + r`.
std::vector<Word> collect_band(const TermStore& store, const BandStarts& starts, std::size_t first) {
  const Ranks& ranks = store.ranks();
  const std::size_t words = store.format().row_words();
  std::vector<std::vector<Word>> parts(ranks.size());
  store.visit_rows([&](std::span<const Word> rows) {
    for (const Word* row = rows.data(); row != rows.data() + rows.size(); row += words) {
      const std::size_t band = starts.find(row, first, parts.size());
      if (band < parts.size()) parts[band].insert(parts[band].end(), row, row + words);
    }
  });
  std::vector<std::uint64_t> sent_words(parts.size());
  std::ranges::transform(parts, sent_words.begin(), [](const std::vector<Word>& part) { return part.size(); });
  std::vector<Word> sent;
  sent.reserve(total_of(sent_words));
  for (; !parts.empty(); parts.erase(parts.begin())) sent.insert(sent.end(), parts[0].begin(), parts[0].end());

  const std::vector<std::uint64_t> received_words = ranks.transpose(sent_words);
  std::vector<Word> received(total_of(received_words));
  {
    const Ranks::Transfer transfer(ranks, sent.data(), sent_words, received.data(), received_words);
  }
  return received;
}

}  // namespace

void for_each_band(const TermStore& store, const TermOrder& order, std::uint64_t rows_at_a_time,
                   const std::function<void(const Band&)>& visit) {
  if (store.size() == 0) return;
  const Ranks& ranks = store.ranks();
  const std::size_t words = store.format().row_words();
  const std::size_t bands = divide_up(store.size(), rows_at_a_time) * ranks.size();
  const BandStarts starts(store, order, bands);
  std::uint64_t position = 0;
  for (std::size_t first = 0; first < bands; first += ranks.size()) {
    const std::vector<Word> rows = sorted_rows(collect_band(store, starts, first), order, words);
    const std::uint64_t own_terms = rows.size() / words;
    const std::vector<std::uint64_t> terms = ranks.gather({&own_terms, 1});
    for (int holder = 0; holder < ranks.size(); position += terms[holder++]) {
      if (terms[holder] > 0) visit({holder, position, holder == ranks.rank() ? rows : std::span<const Word>()});
    }
  }
}

}  // namespace coset::detail
