// Sums the products of pairs of terms by their string, in bounded scratch.
//
// The hash of a product is the XOR of its factors' hashes. With the smaller sum sorted by hash, the pairs whose product
// has given leading bits are therefore one range for each term of the larger sum. Such a slice holds all pairs that
// give its strings, so it is sorted by hash, checked for collisions and summed with no regard to any other.
#pragma once

#include <coset/algorithms/radix_sort.hpp>
#include <coset/algorithms/reduce_by_key.hpp>
#include <coset/core/arena.hpp>
#include <coset/simulation/algebra/fixed_point_sum.hpp>
#include <coset/simulation/algebra/staging.hpp>
#include <coset/simulation/terms/exact_sum.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace coset::detail {

/// The hashes whose leading `bits` bits are those of `prefix`. Its other bits are 0.
struct HashSlice {
  std::uint64_t prefix = 0;
  int bits = 0;

  /// The range of hashes whose XOR with `hash` lies in the slice.
  COSET_INLINE KeyRange partners_of(std::uint64_t hash) const {
    const std::uint64_t free = bits == 64 ? 0 : ~std::uint64_t{0} >> bits;
    return {(hash ^ prefix) & ~free, (hash ^ prefix) | free};
  }
};

COSET_INLINE ComplexParts times(ComplexParts a, ComplexParts b) {
  return {rounded_product(a.real, b.real) - rounded_product(a.imag, b.imag),
          rounded_product(a.real, b.imag) + rounded_product(a.imag, b.real)};
}

/// The two sums of a job. A pair is one word, with the number of its left term in the high half and that of its right
/// term in the low half.
struct Factors {
  PackedSumView left;
  PackedSumView right;

  COSET_INLINE ProductString string(std::uint64_t pair) const {
    return {left.string(pair >> 32), right.string(static_cast<std::uint32_t>(pair))};
  }

  COSET_INLINE ComplexParts coefficient(std::uint64_t pair) const {
    return times(left.coefficients[pair >> 32], right.coefficients[static_cast<std::uint32_t>(pair)])
        .turned(string(pair).phase());
  }
};

/// Each term of the larger sum is a row, which finds its partners in the smaller.
struct PairRows {
  PackedSumView sum;
  std::uint64_t* hashes;
  std::size_t* starts;
  PartnerFinder finder;
  bool are_left;
};

struct SliceArrays {
  SliceArrays(Arena& arena, std::size_t count)
      : hashes(arena.take<std::uint64_t>(count)),
        pairs(arena.take<std::uint64_t>(count)),
        positions(arena.take<std::uint64_t>(count)),
        run_hashes(arena.take<std::uint64_t>(count)),
        run_ends(arena.take<std::uint64_t>(count)),
        sums(arena.take<PairSum>(count)),
        runs(arena.take<std::uint64_t>(1)),
        collided(arena.take<int>(1)) {}

  std::uint64_t* hashes;
  std::uint64_t* pairs;
  std::uint64_t* positions;
  std::uint64_t* run_hashes;
  std::uint64_t* run_ends;
  PairSum* sums;
  std::uint64_t* runs;
  int* collided;
};

struct HashRows {
  PairRows rows;
  LinearHash hash;

  COSET_INLINE void operator()(std::size_t row) const { rows.hashes[row] = hash(rows.sum.string(row)); }
};

struct CountPairs {
  PairRows rows;
  HashSlice slice;

  COSET_INLINE void operator()(std::size_t row) const {
    rows.starts[row + 1] = rows.finder.count(rows.sum.string(row), slice.partners_of(rows.hashes[row]));
  }
};

struct ListPairs {
  PairRows rows;
  HashSlice slice;
  SliceArrays arrays;

  COSET_INLINE void operator()(std::size_t row) const {
    std::size_t at = rows.starts[row];
    if (at == rows.starts[row + 1]) return;
    const std::uint64_t hash = rows.hashes[row];
    rows.finder.for_each_candidate(
        rows.sum.string(row), slice.partners_of(hash), [&](const Partner& partner, bool pairs) {
          if (!pairs) return;
          arrays.hashes[at] = hash ^ partner.key;
          arrays.pairs[at] = rows.are_left ? row << 32 | partner.term : std::uint64_t{partner.term} << 32 | row;
          arrays.positions[at] = at + 1;
          ++at;
        });
  }
};

struct Later {
  COSET_INLINE std::uint64_t operator()(std::uint64_t /*earlier*/, std::uint64_t later) const { return later; }
};

/// Sums one run of pairs with the same hash, and reports a collision if their strings differ.
struct SumRun {
  Factors factors;
  SliceArrays arrays;
  bool is_overlap;
  std::uint32_t overlap_split;

  KOKKOS_FUNCTION void operator()(std::size_t run) const {
    const std::uint64_t* const pairs = arrays.pairs;
    const std::size_t begin = run == 0 ? 0 : arrays.run_ends[run - 1];
    const std::size_t end = arrays.run_ends[run];
    std::uint64_t first = pairs[begin];
    for (std::size_t at = begin + 1; at < end; ++at) {
      if (!are_equal(factors.string(pairs[at]), factors.string(first))) Kokkos::atomic_exchange(arrays.collided, 1);
      if (pairs[at] < first) first = pairs[at];
    }
    arrays.sums[run] = {static_cast<std::uint32_t>(first >> 32), static_cast<std::uint32_t>(first),
                        is_overlap ? overlap(begin, end) : total(begin, end)};
  }

  KOKKOS_FUNCTION ComplexParts total(std::size_t begin, std::size_t end) const {
    return fixed_point_sum(begin, end, [&](std::size_t at) { return factors.coefficient(arrays.pairs[at]); });
  }

  /// The sort is stable, so the left terms of a run rise.
  KOKKOS_FUNCTION ComplexParts overlap(std::size_t begin, std::size_t end) const {
    std::size_t middle = begin;
    while (middle < end && arrays.pairs[middle] >> 32 < overlap_split) ++middle;
    if (middle == begin || middle == end) return {};
    const ComplexParts first = total(begin, middle);
    return times({first.real, -first.imag}, total(middle, end));
  }
};

/// Implements AlgebraKernels::sum_pairs.
template <class Space>
class PairSummer {
 public:
  PairSummer(const Space& space, const AlgebraOverrides& overrides, const PairJob& job, LinearHash hash)
      : space_(space), job_(job), staging_(space, overrides, "the scratch for these sums") {
    const bool rows_are_left = job.left.size() >= job.right.size();
    const PackedSum& smaller = rows_are_left ? job.right : job.left;
    row_count_ = std::max(job.left.size(), job.right.size());
    pairs_at_once_ = std::max(row_count_, overrides.pairs_at_once.value_or(is_host_space<Space> ? 1 << 20 : 1 << 24));

    std::vector<std::uint64_t> keys(smaller.size());
    for (std::size_t term = 0; term < keys.size(); ++term) keys[term] = hash(smaller.view().string(term));
    partners_ = list_partners(smaller, keys, job.pairing);

    factors_ = {staging_.upload(job.left), staging_.upload(job.right)};
    rows_ = {
        rows_are_left ? factors_.left : factors_.right,
        staging_.template allocate<std::uint64_t>(row_count_),
        staging_.template allocate<std::size_t>(row_count_ + 1),
        {rows_are_left ? factors_.right : factors_.left, staging_.upload(partners_), partners_.size(), job.pairing},
        rows_are_left};
    for_each_index(space_, "coset::algebra::hash_rows", row_count_, HashRows{rows_, hash});
  }

  bool run(const TakePairSums& take, HashSlice slice = {}) {
    const std::size_t row_work = 16 + (partners_.size() >> std::min(slice.bits, 63));
    for_each_row(space_, "coset::algebra::count_pairs", row_count_, row_work, CountPairs{rows_, slice});
    const std::size_t pairs = lengths_to_starts(space_, rows_.starts, row_count_);
    if (pairs <= pairs_at_once_ || slice.bits == 64) return sum_slice(take, slice, pairs, row_work);

    // With a fifth to spare, few of the parts have to be split again.
    const int more_bits = std::min<int>(std::bit_width((pairs + pairs / 4) / pairs_at_once_), 64 - slice.bits);
    const int bits = slice.bits + more_bits;
    for (std::uint64_t part = 0; part >> more_bits == 0; ++part) {
      if (!run(take, {slice.prefix | part << (64 - bits), bits})) return false;
    }
    return true;
  }

 private:
  using Words = Kokkos::View<std::uint64_t*, typename Space::memory_space>;

  bool sum_slice(const TakePairSums& take, HashSlice slice, std::size_t pairs, std::size_t row_work) {
    constexpr const char* label = "coset::algebra::sum_runs";
    const double share = std::ldexp(1, -slice.bits);
    if (pairs == 0) {
      take({}, share);
      return true;
    }
    const std::size_t bytes = layout_bytes<SliceArrays>(pairs);
    staging_.require(
        static_cast<double>(bytes + radix_sort_workspace_bytes<std::uint64_t, std::uint64_t>(space_, pairs)));
    slice_memory_.reserve(space_, bytes);
    Arena arena(slice_memory_.data());
    const SliceArrays arrays(arena, pairs);

    for_each_row(space_, "coset::algebra::list_pairs", row_count_, row_work, ListPairs{rows_, slice, arrays});
    radix_sort(space_, Words(arrays.hashes, pairs), Words(arrays.pairs, pairs), workspace_,
               {.bits = {0, 64 - slice.bits}});
    reduce_by_key(space_, Words(arrays.hashes, pairs), Words(arrays.positions, pairs), Words(arrays.run_hashes, pairs),
                  Words(arrays.run_ends, pairs), Kokkos::View<std::uint64_t, typename Space::memory_space>(arrays.runs),
                  workspace_, Later{});
    const std::size_t runs = read_back(space_, label, arrays.runs);
    for_each_index(space_, label, 1, Fill<int>{arrays.collided, 0});
    for_each_row(space_, label, runs, 8 * pairs / runs,
                 SumRun{factors_, arrays, job_.overlap_split.has_value(), job_.overlap_split.value_or(0)});
    if (read_back(space_, label, arrays.collided) != 0) return false;

    if constexpr (is_host_space<Space>) {
      take({arrays.sums, runs}, share);
    } else {
      sums_.resize(runs);
      staging_.download(sums_.data(), arrays.sums, runs);
      take(sums_, share);
    }
    return true;
  }

  Space space_;
  const PairJob& job_;
  Staging<Space> staging_;
  std::vector<Partner> partners_;
  std::size_t row_count_ = 0;
  std::size_t pairs_at_once_ = 0;
  Factors factors_{};
  PairRows rows_{};
  Workspace<Space> slice_memory_;
  Workspace<Space> workspace_;
  std::vector<PairSum> sums_;
};

}  // namespace coset::detail
