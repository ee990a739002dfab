#include <coset/algorithms/cuda/cub_sort.hpp>
#include <coset/algorithms/cuda/runtime.hpp>

#include <cub/device/device_radix_sort.cuh>

namespace coset::detail::gpu {
namespace {

using Pairs = Rows<std::uint32_t, std::uint32_t>;

/// As always in CUB, a null `storage` only asks for `bytes`.
void sort_out_of_place(cudaStream_t stream, const CubJob& job, std::byte* storage, std::size_t& bytes) {
  check(cub::DeviceRadixSort::SortPairs(storage, bytes, job.input.keys, job.output.keys, job.input.values,
                                        job.output.values, static_cast<int>(job.count), job.order.begin, job.order.end,
                                        stream));
}

/// Takes its spare rows from `storage`, as CUB itself does out of place.
void sort_in_place(cudaStream_t stream, const CubJob& job, std::byte* storage, std::size_t bytes) {
  Arena arena(storage);
  const Pairs spare = Pairs::take(arena, job.count);
  storage += arena.bytes();
  bytes -= arena.bytes();
  cub::DoubleBuffer keys(job.output.keys, spare.keys);
  cub::DoubleBuffer values(job.output.values, spare.values);
  check(cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, static_cast<int>(job.count), job.order.begin,
                                        job.order.end, stream));
  if (keys.Current() == spare.keys) copy_rows(stream, spare.as_const(), job.output, job.count);
}

}  // namespace

std::size_t cub_sort_bytes(std::size_t count) {
  std::size_t bytes = 0;
  sort_out_of_place(nullptr, {{}, {}, count, {{}, {}, false}}, nullptr, bytes);
  // For one tile CUB asks for next to nothing, having no use for spare rows of its own.
  Arena spare;
  Pairs::take(spare, count);
  return greater(bytes, spare.bytes() + Arena::alignment);
}

void cub_sort(cudaStream_t stream, const CubJob& job, std::byte* storage, std::size_t storage_bytes) {
  if (job.in_place()) {
    sort_in_place(stream, job, storage, storage_bytes);
  } else {
    sort_out_of_place(stream, job, storage, storage_bytes);
  }
}

}  // namespace coset::detail::gpu
