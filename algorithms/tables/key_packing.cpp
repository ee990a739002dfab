#include <coset/algorithms/tables/key_packing.hpp>

#include <coset/algorithms/detail/key_order.hpp>

#include <algorithm>
#include <bit>

namespace coset::detail::tables {

CodeRange range_of_type(ColumnType type) {
  return {0, low_bits<Word>(type == ColumnType::boolean ? 1 : 8 * item_bytes(type))};
}

KeyPacking::KeyPacking(const std::vector<CodeRange>& ranges) : word_bits{0} {
  for (const CodeRange& range : ranges) {
    const auto bits = static_cast<int>(std::bit_width(range.greatest - range.least));
    if (word_bits.back() + bits > 64) word_bits.push_back(0);
    word_bits.back() += bits;
    fields.push_back({range.least, static_cast<int>(word_bits.size()) - 1, 0, bits});
  }
  std::vector<int> unused = word_bits;
  for (KeyField& field : fields) {
    unused[field.word] -= field.bits;
    field.shift = field.bits == 0 ? 0 : unused[field.word];
  }
}

std::size_t KeyPacking::most_groups(std::size_t rows) const {
  return word_bits.size() == 1 && word_bits[0] < 64 ? std::min<std::size_t>(rows, Word{1} << word_bits[0]) : rows;
}

}  // namespace coset::detail::tables
