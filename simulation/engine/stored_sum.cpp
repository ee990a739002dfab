#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/engine/magnitude_histogram.hpp>
#include <coset/simulation/engine/stored_sum.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace coset::detail {
namespace {

constexpr std::size_t chunk_terms = 1 << 16;

/// Spells keys as words that compare as their strings do. A qubit takes an octal digit: its Pauli, 4 for an identity
/// that a factor follows, and 0 after the last factor.
class StringSpelling {
 public:
  StringSpelling(const std::vector<Qubit>& qubit_of_slot, int key_words)
      : key_words_(key_words), place_of_slot_(qubit_of_slot.size()) {
    const auto slots = host::order_by_key(qubit_of_slot.size(), [&](std::size_t slot) { return qubit_of_slot[slot]; });
    for (std::size_t place = 0; place < slots.size(); ++place) place_of_slot_[slots[place]] = place;
  }

  Word word(const Word* key, std::size_t index) const {
    Word word = 0444'444'444'444'444'444'444;
    std::size_t used_digits = 0;
    for (int w = 0; w < key_words_; ++w) {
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

 private:
  static constexpr std::size_t digits = 21;

  int key_words_;
  std::vector<std::size_t> place_of_slot_;
};

}  // namespace

StoredSum::StoredSum(std::shared_ptr<TermStore> store, std::vector<Qubit> qubit_of_slot, std::uint64_t least_band_rows)
    : store_(std::move(store)), qubit_of_slot_(std::move(qubit_of_slot)), least_band_rows_(least_band_rows) {}

TermStore& StoredSum::store() const {
  if (!store_) throw std::logic_error("the sum that on_sum was given is used after that call has returned");
  return *store_;
}

double StoredSum::l2_norm() const {
  // Noise can shrink a sum so far that the squares vanish at the first scale.
  const double bound_scale = store().truncation().heavy_scale;
  const double rough = std::sqrt(store().total({}, bound_scale));
  if (rough > 0x1p-400 || size() == 0) return rough / bound_scale;
  const double scale = std::min(bound_scale, 0x1p300) * 0x1p700;
  return std::sqrt(store().total({}, scale)) / scale;
}

double StoredSum::expectation(const ProductState& state) const { return store().total(on_slots(state), 1); }

std::vector<Word> StoredSum::on_slots(const ProductState& state) const {
  std::vector<Word> words(static_cast<std::size_t>(store().key_words()) * SlotState::masks_per_word);
  std::map<Qubit, std::size_t> tilted;
  for (std::size_t slot = 0; slot < qubit_of_slot_.size(); ++slot) {
    const auto [x, y, z] = state[qubit_of_slot_[slot]];
    if (std::abs(x + y + z) != 1 || std::ranges::count(std::array{x, y, z}, 0) != 2) {
      tilted[qubit_of_slot_[slot]] = slot;
      continue;
    }
    Word* const masks = &words[slot / 32 * SlotState::masks_per_word];
    const Word x_bit = Word{1} << 2 * (slot % 32);
    masks[y != 0 ? 1 : 0] |= x != 0 ? x_bit << 1 : x_bit;
    if (x + y + z < 0) masks[2] |= z != 0 ? x_bit << 1 : x_bit;
  }
  for (const auto& [qubit, slot] : tilted) {
    const auto [x, y, z] = state[qubit];
    words.insert(words.end(), {slot, bit_cast<Word>(x), bit_cast<Word>(z), bit_cast<Word>(y)});
  }
  return words;
}

std::vector<double> StoredSum::overlaps(const PauliSum& strings) const {
  std::unordered_map<Qubit, std::size_t> slot_of_qubit;
  for (std::size_t slot = 0; slot < qubit_of_slot_.size(); ++slot) slot_of_qubit[qubit_of_slot_[slot]] = slot;
  const auto has_slot = [&](PauliFactor factor) { return slot_of_qubit.contains(factor.qubit); };

  const int words = store().key_words();
  std::vector<std::size_t> reached;  // the terms that act only on qubits with a slot
  std::vector<Word> keys;
  for (std::size_t term = 0; term < strings.size(); ++term) {
    if (!std::ranges::all_of(strings.string(term), has_slot)) continue;
    reached.push_back(term);
    keys.resize(keys.size() + words);
    for (const auto [qubit, pauli] : strings.string(term)) {
      const std::size_t slot = slot_of_qubit[qubit];
      keys[keys.size() - words + slot / 32] |= static_cast<Word>(pauli) << 2 * (slot % 32);
    }
  }

  const HostKeyIndex index(keys, words, words);
  const std::vector<double> stored = store().look_up(index);
  std::vector<double> result(strings.size());
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const Word* const key = &keys[i * words];
    const double value = stored[index.view().find(key)];
    if (value != 0)
      result[reached[i]] = strings.coefficient(reached[i]) * (is_stored_negated(key, words) ? -value : value);
  }
  return result;
}

void StoredSum::for_each_chunk(const std::function<void(const PauliSum&)>& visit) const {
  const RowShape format = store().format();
  const MagnitudeHistogram histogram(store());
  const std::uint64_t band_rows = std::max(least_band_rows_, size() / 8);
  std::vector<Word> gathered;
  for (std::size_t end = MagnitudeHistogram::classes; end > 0;) {
    const auto band = histogram.band_below(end, std::max(band_rows, histogram.count(end - 1)));
    gathered.clear();
    gathered.reserve(band.terms * format.row_words());
    store().visit_rows([&](std::span<const Word> rows) {
      for (std::size_t at = 0; at < rows.size(); at += format.row_words()) {
        const Word* const row = &rows[at];
        const std::size_t of_class = MagnitudeHistogram::class_of(format.value(row));
        if (band.begin <= of_class && of_class < end) gathered.insert(gathered.end(), row, row + format.row_words());
      }
    });
    visit_in_order(gathered, visit);
    end = band.begin;
  }
}

void StoredSum::visit_in_order(std::span<const Word> rows, const std::function<void(const PauliSum&)>& visit) const {
  const RowShape format = store().format();
  const auto row_of = [&](std::size_t term) { return &rows[term * format.row_words()]; };
  const StringSpelling spelling(qubit_of_slot_, format.key_words());
  const std::vector<std::size_t> order =
      host::order_by_words(rows.size() / format.row_words(), [&](std::size_t term, std::size_t depth) {
        const Word* const row = row_of(term);
        return depth == 0 ? ~bit_cast<Word>(magnitude(format.value(row))) : spelling.word(row, depth - 1);
      });

  std::vector<PauliFactor> factors;
  for (std::size_t first = 0; first < order.size(); first += chunk_terms) {
    PauliSum chunk;
    for (const std::size_t term : std::span(order).subspan(first, std::min(chunk_terms, order.size() - first))) {
      const Word* const row = row_of(term);
      read_string(row, factors);
      chunk.add(factors, is_stored_negated(row, format.key_words()) ? -format.value(row) : format.value(row));
    }
    visit(chunk);
  }
}

void StoredSum::read_string(const Word* key, std::vector<PauliFactor>& factors) const {
  factors.clear();
  for (int w = 0; w < store().key_words(); ++w) {
    for_each_bit((key[w] | key[w] >> 1) & x_bits, [&](int bit) {
      factors.push_back({qubit_of_slot_[32 * w + bit / 2], static_cast<Pauli>(key[w] >> bit & 3)});
    });
  }
  std::sort(factors.begin(), factors.end(), [](PauliFactor a, PauliFactor b) { return a.qubit < b.qubit; });
}

}  // namespace coset::detail
