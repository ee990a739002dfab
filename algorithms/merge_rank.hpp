#pragma once

#include <coset/algorithms/detail/tile.hpp>
#include <coset/algorithms/team.hpp>

#include <type_traits>

namespace coset {

/// Where `keys[position]` lands in one round of a stable merge sort.
///
/// The first `count` keys are sorted runs of `run` keys each, the last perhaps shorter. The round merges the first run
/// with the second, the third with the fourth, and so on. `keys` is a pointer or a view that any thread can read: this
/// is a binary search by one thread, with no barrier.
template <class Keys, class Index, class Compare = Less>
COSET_INLINE Index merge_rank(const Keys& keys, Index count, std::type_identity_t<Index> run,
                              std::type_identity_t<Index> position, const Compare& less = {}) {
  const Index own_begin = position - position % run;
  const bool in_second = (position / run) % 2 == 1;
  if (!in_second && count - own_begin <= run) return position;
  const Index other_begin = in_second ? own_begin - run : own_begin + run;
  const auto key = keys[position];
  Index ahead = 0;  // keys of the other run that come first
  for (Index open = detail::lesser(run, count - other_begin); open > 0;) {
    const Index half = open / 2;
    const auto other = keys[other_begin + ahead + half];
    const bool comes_first = in_second ? !less(key, other) : less(other, key);
    if (comes_first) ahead += half + 1;
    open = comes_first ? open - half - 1 : half;
  }
  return (in_second ? position - run : position) + ahead;
}

}  // namespace coset
