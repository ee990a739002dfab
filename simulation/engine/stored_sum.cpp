#include <coset/simulation/engine/magnitude_histogram.hpp>
#include <coset/simulation/engine/stored_sum.hpp>

#include <algorithm>
#include <utility>

namespace coset::detail {
namespace {

constexpr std::size_t chunk_terms = 1 << 16;

}  // namespace

StoredSum::StoredSum(std::unique_ptr<TermStore> store, std::vector<Qubit> qubit_of_slot, std::uint64_t least_band_rows)
    : store_(std::move(store)), qubit_of_slot_(std::move(qubit_of_slot)), least_band_rows_(least_band_rows) {}

void StoredSum::for_each_chunk(const std::function<void(const PauliSum&)>& visit) const {
  const RealRows format = store_->format();
  const MagnitudeHistogram histogram(*store_);
  const std::uint64_t band_rows = std::max(least_band_rows_, size() / 8);
  std::vector<Word> gathered;
  for (std::size_t end = MagnitudeHistogram::classes; end > 0;) {
    const auto band = histogram.band_below(end, std::max(band_rows, histogram.count(end - 1)));
    gathered.clear();
    gathered.reserve(band.terms * format.row_words());
    store_->visit_rows([&](std::span<const Word> rows) {
      for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
        const Word* const row = &rows[at];
        const std::size_t of_class = MagnitudeHistogram::class_of(format.coefficient(row));
        if (band.begin <= of_class && of_class < end) gathered.insert(gathered.end(), row, row + format.row_words());
      }
    });
    visit_in_order(gathered, visit);
    end = band.begin;
  }
}

void StoredSum::visit_in_order(std::span<const Word> rows, const std::function<void(const PauliSum&)>& visit) const {
  struct Place {
    double size;
    const Word* row;
  };
  const RealRows format = store_->format();
  std::vector<Place> order;
  order.reserve(rows.size() / format.row_words());
  for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
    order.push_back({magnitude(format.coefficient(&rows[at])), &rows[at]});
  }
  std::vector<PauliFactor> factors;
  std::vector<PauliFactor> others;
  std::sort(order.begin(), order.end(), [&](const Place& a, const Place& b) {
    if (a.size != b.size) return a.size > b.size;
    read_string(a.row, factors);
    read_string(b.row, others);
    return factors < others;
  });

  for (std::size_t first = 0; first < order.size(); first += chunk_terms) {
    PauliSum chunk;
    for (const Place& place : std::span(order).subspan(first, std::min(chunk_terms, order.size() - first))) {
      read_string(place.row, factors);
      const double stored = format.coefficient(place.row);
      chunk.add(factors, is_stored_negated(place.row, format.key_words()) ? -stored : stored);
    }
    visit(chunk);
  }
}

void StoredSum::read_string(const Word* key, std::vector<PauliFactor>& factors) const {
  factors.clear();
  for (int w = 0; w < store_->key_words(); ++w) {
    for_each_bit((key[w] | key[w] >> 1) & x_bits, [&](int bit) {
      factors.push_back({qubit_of_slot_[32 * w + bit / 2], static_cast<Pauli>(key[w] >> bit & 3)});
    });
  }
  std::sort(factors.begin(), factors.end(), [](PauliFactor a, PauliFactor b) { return a.qubit < b.qubit; });
}

}  // namespace coset::detail
