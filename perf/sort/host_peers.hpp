// Other libraries' sorts for the host. Each sorts in place.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace coset::perf {

/// These libraries take a key and its value as one record. The order of the members is Highway's.
struct alignas(16) Pair {
  std::uint64_t value;
  std::uint64_t key;

  bool operator<(const Pair& other) const { return key < other.key; }
};

template <class Item>
struct HostPeer {
  std::string name;
  int runs;  ///< of which the fastest counts
  std::function<void(std::span<Item>)> sort;
};

/// A stable sort, on `threads` threads if the standard library has a parallel one, and Highway's vqsort if this build
/// has it. `Item` is std::uint64_t or Pair.
template <class Item>
std::vector<HostPeer<Item>> host_peers(int threads);

}  // namespace coset::perf
