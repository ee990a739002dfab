#include <coset/simulation/engine/host/bin_arrays.hpp>

#include <algorithm>

namespace coset::detail {

std::size_t BinArrays::bytes_per_entry(RowShape shape) {
  return sizeof(Word) * (3 * shape.row_words() - shape.key_words()) + 48;
}

void BinArrays::reserve(std::size_t entries, RowShape shape) {
  const std::size_t blocks = divide_up(entries + entries / 2, block_rows);
  const std::size_t rows = blocks * block_rows;
  capacity = 0;
  claim = {};
  claim = budget->claim(rows * bytes_per_entry(shape));
  const auto resize = [](auto& array, std::size_t size) {
    array.reserve(size);
    array.resize(size);
  };
  const int coefficient_words = shape.row_words() - shape.key_words();
  resize(keys, rows * shape.key_words());
  resize(coefficients, rows * coefficient_words);
  resize(hashes, rows);
  resize(planes, blocks * (64 * shape.key_words() + 2));
  resize(meets, blocks);
  resize(negates, blocks);
  const std::size_t most_meetings = 1 + rows + padding;
  resize(meetings, most_meetings);
  resize(pair_hashes, most_meetings);
  resize(own, most_meetings * coefficient_words);
  resize(partner, most_meetings * coefficient_words);
  resize(first_list, most_meetings);
  resize(second_list, most_meetings);
  resize(slots, std::size_t{1} << std::max(slot_bits(rows), slot_bits(std::min<std::size_t>(rows, 16383))));
  capacity = rows;
  key_words = shape.key_words();
}

}  // namespace coset::detail
