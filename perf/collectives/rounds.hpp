// What a benchmark of a collective runs on each tile. The items never leave registers, so memory hides nothing.
//
// A contender is a type with
//   using Own = ...;                                                     // a Held: one thread's items
//   template <class Team> static std::size_t scratch_bytes(int team_size);
//   template <class Team> static void run(const Team& team, void* scratch, Own& own);
#pragma once

#include <coset/algorithms/detail/tile.hpp>

#include <cstdint>

namespace coset::perf {

inline constexpr int gpu_team_size = 256;

/// The map from x to scale * x + shift. Their composition does not commute.
struct Affine {
  std::uint64_t scale;
  std::uint64_t shift;
};

struct Compose {
  COSET_INLINE Affine operator()(const Affine& a, const Affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

/// How a type of item is made, changed cheaply between rounds, and checked.
template <class T>
struct ItemOps {
  using Op = Sum;
  COSET_INLINE static T make(std::uint64_t random) { return static_cast<T>(random); }
  COSET_INLINE static T stir(T item) { return item * 0x9e3779b1U + 1; }
  COSET_INLINE static std::uint64_t word(T item) { return item; }
};

template <>
struct ItemOps<Affine> {
  using Op = Compose;
  COSET_INLINE static Affine make(std::uint64_t random) { return {random | 1, random >> 7}; }
  COSET_INLINE static Affine stir(const Affine& item) { return {item.scale + 2, item.shift + 1}; }
  COSET_INLINE static std::uint64_t word(const Affine& item) { return item.scale ^ item.shift; }
};

template <class T, int N, bool WithValues = false>
struct Held {
  using Item = T;
  using Op = typename ItemOps<T>::Op;
  using Value = std::conditional_t<WithValues, std::uint32_t, void>;
  static constexpr int count = N;
  static constexpr bool with_values = WithValues;

  T items[N];
  std::uint32_t values[N];
  std::uint64_t results;  ///< the aggregates seen, added up
};

/// Runs the contender `rounds` times on the tile of this number, and returns a digest of what this thread ends with.
template <class Contender, class Team>
COSET_INLINE std::uint64_t play_rounds(const Team& team, void* scratch, int tile, int rounds) {
  using Own = typename Contender::Own;
  using Ops = ItemOps<typename Own::Item>;
  const std::uint32_t first = (tile * team.team_size() + team.team_rank()) * Own::count;
  Own own{};
  COSET_UNROLL
  for (int i = 0; i < Own::count; ++i) {
    own.items[i] = Ops::make(detail::mix_bits(first + i));
    if (Own::with_values) own.values[i] = first + i;
  }
  COSET_NO_UNROLL
  for (int round = 0; round < rounds; ++round) {
    COSET_UNROLL
    for (int i = 0; i < Own::count; ++i) own.items[i] = Ops::stir(own.items[i]);
    Contender::run(team, scratch, own);
  }
  std::uint64_t digest = own.results;
  COSET_UNROLL
  for (int i = 0; i < Own::count; ++i) digest = digest * 0x100000001b3 + Ops::word(own.items[i]) + own.values[i];
  return digest;
}

}  // namespace coset::perf
