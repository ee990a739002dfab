// The kernel that starts a KeySurvey from a sample of the keys. It has the form that teams.hpp describes, and needs no
// Kokkos.
#pragma once

#include <coset/algorithms/detail/atomics.hpp>
#include <coset/algorithms/detail/sort_plan.hpp>
#include <coset/algorithms/team_reduce.hpp>

#include <cstddef>
#include <cstdint>

namespace coset::detail {

/// Adds what the threads of a team have seen to `all`. `scratch` is that of a reduce of words.
template <class Team, int Words>
COSET_INLINE void merge_varying(const Team& team, void* scratch, const VaryingBits<Words>& own,
                                VaryingBits<Words>& all) {
  for (int i = 0; i < Words; ++i) {
    const std::uint64_t word[1] = {own.words[i]};
    const std::uint64_t merged = team_reduce(team, scratch, word, BitOr());
    if (team.team_rank() == 0 && merged != 0) fetch_or(all.words + i, merged);
  }
}

/// The teams of digit 0 find the bits that vary. Those of each higher digit count the pairs of samples that agree from
/// that digit up, in a hash table. Rows are drawn at random: evenly spaced ones would miss ties that lie side by side.
template <class Key, class Order, int Size>
struct SampleKeys {
  using Survey = KeySurvey<Order::bits>;
  static constexpr std::size_t scratch_bytes = team_reduce_scratch_bytes<SoloTeam, std::uint64_t>(Size);
  static constexpr int samples_of_team = 256;

  const Key* keys;
  std::size_t count;
  Order order;
  std::uint64_t* tables;  ///< `table_words(count)` zeros
  Survey* survey;

  static std::size_t table_words(std::size_t rows) {
    return std::size_t{2} * sample_size(rows) * (Survey::max_digits - 1);
  }

  [[nodiscard]] int teams(int digits) const { return digits * sample_size(count) / samples_of_team; }

  template <class Team>
  COSET_INLINE void operator()(const Team& team, int index, void* scratch) const {
    const int samples = sample_size(count);
    const int digit = index * samples_of_team / samples;
    if (digit > 0 && !could_stop_at(digit, {order.begin, order.end}, count)) return;
    VaryingBits<Order::words> varying;
    std::uint64_t pairs[1] = {0};
    for (int i = team.team_rank(); i < samples_of_team; i += Size) {
      const Key key = keys[mix_bits(mix_bits(count) + index * samples_of_team % samples + i) % count];
      if (digit == 0) {
        varying.add(order, key, keys[0]);
      } else {
        pairs[0] += enter(team, tables + std::size_t{2} * samples * (digit - 1), 2 * samples, hash_from(digit, key));
      }
    }
    if (digit == 0) return merge_varying(team, scratch, varying, survey->varying);
    const std::uint64_t total = team_reduce(team, scratch, pairs);
    if (team.team_rank() == 0 && total != 0) fetch_add(survey->tied_pairs + digit, total);
  }

  [[nodiscard]] COSET_INLINE std::uint64_t hash_from(int digit, const Key& key) const {
    const Order prefix = order.narrowed(order.begin + digit * radix_bits, order.end);
    std::uint64_t hash = 0;
    COSET_UNROLL
    for (int i = 0; i < Order::words; ++i) hash = mix_bits(hash + prefix.word(key, i) + 1);
    return hash;
  }

  /// Returns this thread's share of the pairs of equal hashes that are new. A slot holds 40 bits of a hash above a
  /// count, and zero is empty.
  template <class Team>
  COSET_INLINE static std::uint64_t enter([[maybe_unused]] const Team& team, std::uint64_t* table, unsigned slots,
                                          std::uint64_t hash) {
    constexpr int count_bits = 24;
    std::uint64_t added = 1;
#ifdef __CUDA_ARCH__
    if constexpr (is_cuda_team<Team>) {  // Equal keys would queue at one slot, so one lane enters those of its warp.
      const unsigned peers = __match_any_sync(gpu::all_lanes, hash);
      if (gpu::lane_of(team.team_rank()) != lowest_bit(peers)) return 0;
      added = __popc(peers);
    }
#endif
    const std::uint64_t tag = (hash >> count_bits) | 1;
    for (auto slot = static_cast<unsigned>(hash);; ++slot) {
      std::uint64_t* const entry = table + (slot & (slots - 1));
      const std::uint64_t old = set_if_zero(entry, tag << count_bits);
      if (old != 0 && old >> count_bits != tag) continue;
      const std::uint64_t earlier = fetch_add(entry, added) & low_bits<std::uint64_t>(count_bits);
      return earlier * added + added * (added - 1) / 2;
    }
  }
};

}  // namespace coset::detail
