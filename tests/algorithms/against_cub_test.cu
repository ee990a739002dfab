// The CUDA sort against CUB's, at sizes where it inspects its keys of its own accord.
#include <doctest/doctest.h>
#include <coset/algorithms/cuda/device_sort.cuh>

#include <cub/device/device_radix_sort.cuh>

#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "keys.hpp"

namespace coset::test {
namespace {

using detail::gpu::check;

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) { check(cudaMalloc(&data_, count * sizeof(T))); }
  explicit DeviceArray(const std::vector<T>& items) : DeviceArray(items.size()) {
    check(cudaMemcpy(data_, items.data(), count_ * sizeof(T), cudaMemcpyDefault));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }

  std::vector<T> download() const {
    std::vector<T> items(count_);
    check(cudaMemcpy(items.data(), data_, count_ * sizeof(T), cudaMemcpyDefault));
    return items;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

TEST_CASE("the CUDA sort gives what CUB gives") {
  using Key = std::uint64_t;
  using Value = std::uint32_t;
  using Sort = detail::gpu::DeviceSort<Key, Value, KeyTraits<Key>>;
  constexpr std::size_t count = 3000017;
  const cudaStream_t stream = nullptr;
  std::vector<Value> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  const DeviceArray<std::byte> block(detail::layout_bytes<Sort>(stream, count, true));
  const DeviceArray<Key> cub_keys(count);
  const DeviceArray<Value> cub_values(count);
  for (const Pattern pattern : all_patterns) {
    const BitRange bits = static_cast<int>(pattern) % 3 == 2 ? BitRange{3, 61} : BitRange{0, 64};
    INFO(describe(pattern, count, {.bits = bits}));
    const DeviceArray<Key> keys(make_keys<Key>(count, pattern, 1));
    const DeviceArray<Value> values(rows);
    std::size_t bytes = 0;
    const auto cub_sort = [&](std::byte* storage) {
      check(cub::DeviceRadixSort::SortPairs(storage, bytes, keys.data(), cub_keys.data(), values.data(),
                                            cub_values.data(), count, bits.begin, bits.end, stream));
    };
    cub_sort(nullptr);
    cub_sort(DeviceArray<std::byte>(bytes).data());

    detail::Arena arena(block.data());
    Sort(arena, stream, count, true)
        .run({{keys.data(), values.data()}, {keys.data(), values.data()}, count, {{}, bits, false}});
    CHECK((keys.download() == cub_keys.download()));
    CHECK((values.download() == cub_values.download()));
  }
}

}  // namespace
}  // namespace coset::test
