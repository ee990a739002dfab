#include <coset/simulation/engine/host/bin_arrays.hpp>

#include <algorithm>

namespace coset::detail {

std::size_t BinArrays::bytes_per_entry(RowShape shape) {
  return sizeof(Word) * (3 * shape.row_words() - shape.key_words()) + 64;
}

void BinArrays::reserve(std::size_t entries, RowShape shape) {
  const std::size_t blocks = divide_up(entries + entries / 2, block_rows);
  const std::size_t rows = blocks * block_rows;
  capacity = 0;
  claim = {};
  // The smallest bin counts as part of the program, so that no budget is too small for one.
  try {
    claim = budget->claim((rows - std::min(rows, 2 * block_rows)) * bytes_per_entry(shape));
  } catch (const BudgetReached&) {
    throw BinTooLarge();
  }
  const auto resize = [](auto& array, std::size_t size) {
    array.reserve(size);
    array.resize(size);
  };
  const int coefficient_words = shape.row_words() - shape.key_words();
  resize(keys, rows * shape.key_words() + BinLoops::padding);
  resize(coefficients, rows * coefficient_words);
  resize(hashes, rows);
  resize(marks, rows);
  resize(heads, std::bit_ceil(2 * rows));
  resize(next, rows);

  // An odd number of blocks keeps the planes of one run from all falling into the same sets of the cache.
  plane_words = (blocks | 1) * block_rows / 64;
  key_planes.clear();
  resize(key_planes, 64 * plane_words * shape.key_words() + BinLoops::padding);
  for (Array<Word>* plane : {&odd_y, &alive, &meets, &mirrors, &passing})
    resize(*plane, plane_words + BinLoops::padding);
  for (Array<std::uint32_t>& list : runs) resize(list, plane_words + BinLoops::padding);
  for (Array<Word>& list : run_bits) resize(list, plane_words + BinLoops::padding);

  for (Array<std::uint32_t>& list : lists) resize(list, rows + BinLoops::padding);
  resize(values[0], (rows + BinLoops::padding) * coefficient_words);
  resize(values[1], (rows + BinLoops::padding) * coefficient_words);
  resize(values[2], rows + BinLoops::padding);
  resize(block_slots,
         std::size_t{1} << std::max(block_slot_bits(rows), block_slot_bits(std::min<std::size_t>(rows, 16383))));
  capacity = rows;
  key_words = shape.key_words();
}

}  // namespace coset::detail
