#include <coset/simulation/store/host/bin_arrays.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace coset::detail {
namespace {

constexpr std::size_t line_bytes = 64;

/// An odd number of blocks keeps the planes of one run from all falling into the same sets of the cache.
std::size_t plane_words_for(std::size_t rows) { return (rows / block_rows | 1) * block_rows / 64; }

/// Calls `visit(array, size)` for each array of a bin with room for `rows` entries.
template <class Visit>
void for_each_array(BinArrays& bin, std::size_t rows, RowShape shape, const Visit& visit) {
  constexpr std::size_t padding = BinLoops::padding;
  const std::size_t plane_words = plane_words_for(rows);
  const int coefficient_words = shape.row_words() - shape.key_words();
  visit(bin.keys, rows * shape.key_words() + padding);
  visit(bin.coefficients, rows * coefficient_words);
  visit(bin.hashes, rows);
  visit(bin.guides, bin.is_guided ? rows : 0);
  visit(bin.marks, rows);
  visit(bin.heads, std::bit_ceil(2 * rows));
  visit(bin.next, rows);
  visit(bin.key_planes, 64 * plane_words * shape.key_words() + padding);
  for (std::span<Word>* plane : {&bin.odd_y, &bin.alive, &bin.meets, &bin.mirrors, &bin.passing}) {
    visit(*plane, plane_words + padding);
  }
  for (std::span<std::uint32_t>& list : bin.runs) visit(list, plane_words + padding);
  for (std::span<Word>& list : bin.run_bits) visit(list, plane_words + padding);
  for (std::span<std::uint32_t>& list : bin.lists) visit(list, rows + padding);
  for (std::span<double>& list : bin.values)
    visit(list, (rows + padding) * (&list == &bin.values[2] ? 1 : coefficient_words));
  const int slot_bits = std::max(bin.block_slot_bits(rows), bin.block_slot_bits(std::min<std::size_t>(rows, 16383)));
  visit(bin.block_slots, std::size_t{1} << slot_bits);
}

/// One line more keeps the same entry of different arrays out of the same set of the cache.
template <class Item>
std::size_t room_for(std::span<Item> /*array*/, std::size_t size) {
  return (divide_up(size * sizeof(Item), line_bytes) + 1) * line_bytes;
}

void set_aside(BinArrays& bin) {
  if (!bin.memory) return;
  void* first = bin.memory.get();
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page_bytes, page_bytes, first, bin.bytes))
    madvise(first, bin.bytes / page_bytes * page_bytes, MADV_DONTNEED);
  bin.outgrown.push_back(std::exchange(bin.memory, {}));
}

/// Pages cost nothing until they are touched, and much when they first are. So unless the budget is tight, the new view
/// leaves each array room to grow in place.
void move_to_new_view(BinArrays& bin, std::size_t rows, RowShape shape) {
  const bool has_room = bin.budget->left() / 256 > rows * BinArrays::bytes_per_entry(shape);
  const std::size_t most_rows = has_room ? std::max(bin.most_rows, rows > bin.most_rows ? 8 * rows : 0) : rows;
  const RowShape widest = shape.with_key_words(std::max(bin.most_key_words, shape.key_words() + (has_room ? 2 : 0)));
  std::size_t bytes = 0;
  for_each_array(bin, most_rows, widest, [&](auto array, std::size_t size) { bytes += room_for(array, size); });
  HostBytes memory = bin.allocate("coset::bin", bytes, line_bytes);
  std::byte* next = memory.get();
  for_each_array(bin, most_rows, widest, [&]<class Item>(std::span<Item>& array, std::size_t size) {
    auto* const moved = reinterpret_cast<Item*>(std::exchange(next, next + room_for(array, size)));
    array = {moved, std::copy_n(array.begin(), std::min(size, array.size()), moved)};
  });
  set_aside(bin);
  bin.memory = std::move(memory);
  bin.bytes = bytes;
  bin.most_rows = most_rows;
  bin.most_key_words = widest.key_words();
}

}  // namespace

std::size_t BinArrays::bytes_per_entry(RowShape shape) {
  return sizeof(Word) * (3 * shape.row_words() - shape.key_words()) + 64;
}

void BinArrays::reserve(std::size_t entries, RowShape shape) {
  const std::size_t rows = divide_up(entries + entries / 2, block_rows) * block_rows;
  capacity = 0;
  claim = {};
  // The smallest bin counts as part of the program, so that no budget is too small for one.
  try {
    claim = budget->claim((rows - std::min(rows, 2 * block_rows)) *
                          (bytes_per_entry(shape) + (is_guided ? sizeof(Guide) : 0)));
  } catch (const BudgetReached&) {
    throw BinTooLarge();
  }
  key_planes = key_planes.first(0);
  if (rows > most_rows || shape.key_words() > most_key_words) move_to_new_view(*this, rows, shape);
  for_each_array(*this, rows, shape, [&]<class Item>(std::span<Item>& array, std::size_t size) {
    if (size > array.size()) std::fill(array.data() + array.size(), array.data() + size, Item{});
    array = {array.data(), size};
  });
  plane_words = plane_words_for(rows);
  capacity = rows;
  key_words = shape.key_words();
}

void BinArrays::release() {
  set_aside(*this);
  *this = {.budget = budget, .allocate = allocate, .is_guided = is_guided, .outgrown = std::move(outgrown)};
}

}  // namespace coset::detail
