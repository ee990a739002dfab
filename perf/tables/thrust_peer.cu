#include "thrust_peer.hpp"

#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <new>

namespace coset::perf {
namespace {

/// Keeps cudaMalloc out of Thrust's time. Its blocks are freed in the reverse order.
struct StackAllocator {
  using value_type = char;
  std::span<char> memory;
  std::size_t used = 0;

  char* allocate(std::size_t bytes) {
    if (bytes > memory.size() - used) throw std::bad_alloc();
    char* const block = memory.data() + used;
    used += (bytes + 255) / 256 * 256;
    return block;
  }
  void deallocate(char* block, std::size_t /*bytes*/) { used = block - memory.data(); }
};

struct AddTotals {
  using Totals = thrust::tuple<double, std::uint64_t>;
  __host__ __device__ Totals operator()(const Totals& a, const Totals& b) const {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

}  // namespace

std::size_t thrust_group_by(const ThrustColumns& input, std::size_t rows, const ThrustColumns& output,
                            std::uint64_t* counts, std::span<char> scratch) {
  StackAllocator allocator{scratch};
  const auto run = [&](auto keys, auto group_keys) {
    thrust::sort_by_key(thrust::cuda::par_nosync(allocator), keys, keys + rows, input.values);
    const auto ends = thrust::reduce_by_key(
        thrust::cuda::par(allocator), keys, keys + rows,
        thrust::make_zip_iterator(input.values, thrust::make_constant_iterator<std::uint64_t>(1)), group_keys,
        thrust::make_zip_iterator(output.values, counts), cuda::std::equal_to<>(), AddTotals());
    return static_cast<std::size_t>(ends.first - group_keys);
  };
  if (input.middle == nullptr) return run(input.first, output.first);
  return run(thrust::make_zip_iterator(input.first, input.middle, input.last),
             thrust::make_zip_iterator(output.first, output.middle, output.last));
}

}  // namespace coset::perf
