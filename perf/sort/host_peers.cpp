#include "host_peers.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#if defined(_OPENMP) && defined(__GLIBCXX__) && !defined(__clang__)
#define COSET_HAS_GNU_PARALLEL
#include <parallel/algorithm>
#endif
#ifdef COSET_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace coset::perf {
namespace {

template <class Item, class Less>
void stable_sort_by(std::span<Item> items, const Less& less, [[maybe_unused]] int threads) {
#ifdef COSET_HAS_GNU_PARALLEL
  __gnu_parallel::stable_sort(items.data(), items.data() + items.size(), less,
                              __gnu_parallel::default_parallel_tag(threads));
#else
  std::stable_sort(items.begin(), items.end(), less);
#endif
}

}  // namespace

#ifdef COSET_HAS_GNU_PARALLEL
bool has_gnu_parallel() { return true; }
#else
bool has_gnu_parallel() { return false; }
#endif

void stable_sort(std::span<std::uint64_t> keys, int threads) { stable_sort_by(keys, std::less<>(), threads); }

void stable_sort(std::span<Pair> pairs, int threads) {
  stable_sort_by(pairs, [](const Pair& a, const Pair& b) { return a.key < b.key; }, threads);
}

#ifdef COSET_HAS_HIGHWAY
bool has_vqsort() { return true; }
void vqsort(std::span<std::uint64_t> keys) { hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending()); }
void vqsort(std::span<Pair> pairs) {
  hwy::Sorter()(reinterpret_cast<hwy::K64V64*>(pairs.data()), pairs.size(), hwy::SortAscending());
}
#else
bool has_vqsort() { return false; }
void vqsort(std::span<std::uint64_t> /*keys*/) { throw std::logic_error("this build has no Highway"); }
void vqsort(std::span<Pair> /*pairs*/) { throw std::logic_error("this build has no Highway"); }
#endif

}  // namespace coset::perf
