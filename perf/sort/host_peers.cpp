#include "host_peers.hpp"

#include <algorithm>
#include <functional>
#include <type_traits>

#if defined(_OPENMP) && defined(__GLIBCXX__) && !defined(__clang__)
#define COSET_HAS_GNU_PARALLEL
#include <parallel/algorithm>
#endif
#ifdef COSET_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace coset::perf {

template <class Item>
std::vector<HostPeer<Item>> host_peers([[maybe_unused]] int threads) {
  std::vector<HostPeer<Item>> peers;
#ifdef COSET_HAS_GNU_PARALLEL
  const auto stable_sort = [threads](std::span<Item> items) {
    __gnu_parallel::stable_sort(items.data(), items.data() + items.size(), std::less<>(),
                                __gnu_parallel::default_parallel_tag(threads));
  };
  peers.push_back({"__gnu_parallel::stable_sort", 3, stable_sort});
#else
  peers.push_back({"std::stable_sort", 3, [](std::span<Item> items) { std::stable_sort(items.begin(), items.end()); }});
#endif
#ifdef COSET_HAS_HIGHWAY
  const auto vqsort = [](std::span<Item> items) {
    using Record = std::conditional_t<std::is_same_v<Item, Pair>, hwy::K64V64, Item>;
    hwy::Sorter()(reinterpret_cast<Record*>(items.data()), items.size(), hwy::SortAscending());
  };
  peers.push_back({"vqsort, one thread", 1, vqsort});
#endif
  return peers;
}

template std::vector<HostPeer<std::uint64_t>> host_peers(int);
template std::vector<HostPeer<Pair>> host_peers(int);

}  // namespace coset::perf
