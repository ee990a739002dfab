// Other libraries' sorts for the host. Each sorts in place.
#pragma once

#include <cstdint>
#include <span>

namespace coset::perf {

/// These libraries take a key and its value as one record. The order of the members is Highway's.
struct alignas(16) Pair {
  std::uint64_t value;
  std::uint64_t key;
};

/// Whether this build has `__gnu_parallel::stable_sort`. If not, `stable_sort` is the standard one, on one thread.
bool has_gnu_parallel();
void stable_sort(std::span<std::uint64_t> keys, int threads);
void stable_sort(std::span<Pair> pairs, int threads);

/// Whether this build has Highway's vqsort, which uses one thread and is not stable. If not, `vqsort` throws.
bool has_vqsort();
void vqsort(std::span<std::uint64_t> keys);
void vqsort(std::span<Pair> pairs);

}  // namespace coset::perf
