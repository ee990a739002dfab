// The kernels of TiledPort. They are portable Kokkos.
#pragma once

#include <coset/core/launch.hpp>
#include <coset/simulation/store/tiled/class_route.hpp>
#include <coset/simulation/store/tiled/tile_pass.hpp>

#include <cstdint>

namespace coset::detail {

/// Rows from some number on, counted from there.
struct RowRange {
  RowTable table;
  std::uint32_t first;
  int row_words;

  COSET_INLINE Word* operator[](std::uint64_t index) const {
    return table.row(first + static_cast<std::uint32_t>(index), row_words);
  }
};

template <class Space>
struct PortKernels {
  Space space;
  RowRange rows;

  /// Takes one row from each run of `stride`, at a place that varies, since neighbours tend to share a class.
  void count_buckets(ClassRoute route, std::uint32_t samples, std::uint32_t stride, std::uint32_t* counts) const {
    const RowRange all = rows;
    for_each_index(
        space, "coset::count_buckets", samples, KOKKOS_LAMBDA(std::uint64_t index) {
          Kokkos::atomic_fetch_add(&counts[route.bucket_of(all[index * stride + mix_bits(index) % stride])], 1U);
        });
  }

  /// `counts` has a power of two of stripes, so that atomics seldom meet.
  void count_digits(PriorityDigit digit, RowShape shape, const Word* tie_hash, std::uint32_t count,
                    std::uint32_t stripes, std::uint32_t* counts) const {
    const RowRange all = rows;
    for_each_index(
        space, "coset::count_digits", count, KOKKOS_LAMBDA(std::uint64_t index) {
          const std::uint32_t value = digit.of(shape, all[index], tie_hash);
          if (value == PriorityDigit::values) return;
          Kokkos::atomic_fetch_add(&counts[(index & (stripes - 1)) * PriorityDigit::values + value], 1U);
        });
  }

  struct Labelling {
    ClassRoute route;
    const std::uint32_t* lot_of_bucket;
    std::uint32_t lots;
    std::uint32_t rounds;
  };

  /// A row's label counts the lots of all rounds. Those that stay have the one after the last.
  void label_rows(Labelling by, std::uint32_t count, std::uint32_t* labels, std::uint32_t* order) const {
    const RowRange all = rows;
    for_each_index(
        space, "coset::label_rows", count, KOKKOS_LAMBDA(std::uint64_t index) {
          const std::uint32_t lot = by.lot_of_bucket[by.route.bucket_of(all[index])];
          const auto round = static_cast<std::uint32_t>(index * by.rounds / count);
          labels[index] = lot == RowPort::stays ? by.rounds * by.lots : round * by.lots + lot;
          order[index] = static_cast<std::uint32_t>(index);
        });
  }

  void find_label_ends(const std::uint32_t* labels, std::uint32_t count, std::uint32_t label_count,
                       std::uint32_t* ends) const {
    for_each_index(
        space, "coset::find_label_ends", label_count, KOKKOS_LAMBDA(std::uint64_t label) {
          ends[label] = first_above(labels, count, static_cast<std::uint32_t>(label));
        });
  }

  void gather(const std::uint32_t* numbers, std::uint64_t count, Word* to) const {
    const RowRange all = rows;
    for_each_index(
        space, "coset::take_rows", count * all.row_words, KOKKOS_LAMBDA(std::uint64_t index) {
          const std::uint64_t row = index / all.row_words;
          to[index] = all[numbers[row]][index - row * all.row_words];
        });
  }

  /// The first rows fill `hole_count` holes, and the others go to `end` and after.
  void scatter(const Word* from, std::uint64_t count, const std::uint32_t* holes, std::uint32_t hole_count,
               std::uint32_t end) const {
    const RowRange all = rows;
    for_each_index(
        space, "coset::put_rows", count * all.row_words, KOKKOS_LAMBDA(std::uint64_t index) {
          const std::uint64_t row = index / all.row_words;
          all[row < hole_count ? holes[row] : end + row - hole_count][index - row * all.row_words] = from[index];
        });
  }

  void copy_numbers(const std::uint32_t* from, std::uint32_t count, std::uint32_t* to) const {
    for_each_index(space, "coset::list_holes", count, KOKKOS_LAMBDA(std::uint64_t index) { to[index] = from[index]; });
  }

  /// Moves the rows among the `count` from `end` on to the holes before it. There are `count` holes, in rising order.
  void fill_holes(const std::uint32_t* holes, std::uint32_t count, std::uint32_t end) const {
    const RowRange all = rows;
    for_each_index(
        space, "coset::fill_holes", count, KOKKOS_LAMBDA(std::uint64_t index) {
          const auto row = static_cast<std::uint32_t>(end + index);
          const std::uint32_t passed = first_above(holes, count, row);
          if (passed > 0 && holes[passed - 1] == row) return;
          // The last row goes to the first hole.
          const std::uint32_t later_rows = (end + count - 1 - row) - (count - passed);
          copy_words(all[row], all.row_words, all[holes[later_rows]]);
        });
  }
};

}  // namespace coset::detail
