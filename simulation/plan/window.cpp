#include <coset/simulation/plan/window.hpp>

#include <algorithm>

namespace coset::detail {
namespace {

constexpr std::size_t none = ~std::size_t{0};

std::size_t lowest_set_bit(std::span<const Word> key) {
  for (std::size_t w = 0; w < key.size(); ++w) {
    if (key[w] != 0) return 64 * w + lowest_bit(key[w]);
  }
  return none;
}

/// A word with one bit set in each quarter.
Word sparse_random_word(std::uint64_t seed) {
  const Word random = mix_bits(seed);
  Word word = 0;
  for (int quarter = 0; quarter < 4; ++quarter) word |= Word{1} << (16 * quarter + (random >> 4 * quarter & 15));
  return word;
}

}  // namespace

Window Window::part(std::size_t begin, std::size_t end) const {
  const std::span chosen = std::span(gates).subspan(begin, end - begin);
  return {{chosen.begin(), chosen.end()}};
}

GateGraph Window::graph() const {
  GateGraph graph;
  for (const WindowGate& gate : gates) graph.add(gate.bits, graph.anticommuting(gate.bits));
  return graph;
}

std::vector<Word> Window::quotient_hash(int key_words, std::uint64_t seed) const {
  // Bring the generators into echelon form: each row that is left has its own lowest bit, its pivot.
  const auto words = static_cast<std::size_t>(key_words);
  std::vector<Word> rows(gates.size() * words);
  std::vector<std::size_t> row_of_pivot(64 * words, none);
  for (std::size_t gate = 0; gate < gates.size(); ++gate) {
    const std::span row(&rows[gate * words], words);
    gates[gate].write_key(row.data());
    std::size_t pivot = lowest_set_bit(row);
    for (; pivot != none && row_of_pivot[pivot] != none; pivot = lowest_set_bit(row)) {
      for (std::size_t w = 0; w < words; ++w) row[w] ^= rows[row_of_pivot[pivot] * words + w];
    }
    if (pivot != none) row_of_pivot[pivot] = gate;
  }

  // A pivot's value cancels those of the higher bits in its row.
  std::vector<Word> values(64 * words);
  for (std::size_t bit = values.size(); bit-- > 0;) {
    Word value = 0;
    if (row_of_pivot[bit] == none) value = sparse_random_word(mix_bits(seed) + bit);
    for (std::size_t w = bit / 64; w < words && row_of_pivot[bit] != none; ++w) {
      for_each_bit(rows[row_of_pivot[bit] * words + w], [&](int other) { value ^= values[64 * w + other]; });
    }
    values[bit] = value;
  }
  return values;
}

}  // namespace coset::detail
