// The host's stable radix sort on the calling thread, for code that includes no Kokkos.
#pragma once

#include <coset/algorithms/host/serial_sort.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace coset::detail::host {

/// The numbers below `count`, in lexicographic order of their sequences of words, and in rising order where those are
/// equal. `word_at(number, depth)` is a word of a sequence, which ends with its first 0. A word is asked for once at
/// most, and only if those before it leave a tie.
template <class WordAt>
std::vector<std::size_t> order_by_words(std::size_t count, const WordAt& word_at) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::vector<std::uint64_t> words(count);
  std::vector<std::size_t> spare_order(count);
  std::vector<std::uint64_t> spare_words(count);
  const Rows<std::uint64_t, std::size_t> rows{words.data(), order.data()};
  const SortRange<std::uint64_t, std::size_t> all{
      rows.as_const(), rows, {spare_words.data(), spare_order.data()}, count};

  struct Tie {
    std::size_t first;
    std::size_t last;
    std::size_t depth;
  };
  for (std::vector<Tie> ties{{0, count, 0}}; !ties.empty();) {
    const Tie tie = ties.back();
    ties.pop_back();
    for (std::size_t row = tie.first; row < tie.last; ++row) words[row] = word_at(order[row], tie.depth);
    serial_sort(all.part(tie.first, tie.last), KeyOrder<std::uint64_t, KeyTraits<std::uint64_t>>({}, {}, false));
    for (std::size_t first = tie.first, last = first; first < tie.last; first = last) {
      while (last < tie.last && words[last] == words[first]) ++last;
      if (last - first > 1 && words[first] != 0) ties.push_back({first, last, tie.depth + 1});
    }
  }
  return order;
}

/// The same for sequences of one word, `key_of(number)`.
template <class KeyOf>
std::vector<std::size_t> order_by_key(std::size_t count, const KeyOf& key_of) {
  return order_by_words(
      count, [&](std::size_t number, std::size_t depth) { return depth == 0 ? std::uint64_t{key_of(number)} : 0; });
}

/// The items whose numbers `order` lists, in that order.
template <class Item>
std::vector<Item> in_order(const std::vector<Item>& items, const std::vector<std::size_t>& order) {
  std::vector<Item> ordered;
  ordered.reserve(order.size());
  for (const std::size_t number : order) ordered.push_back(items[number]);
  return ordered;
}

}  // namespace coset::detail::host
