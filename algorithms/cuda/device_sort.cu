#include <coset/algorithms/cuda/device_sort.cuh>

namespace coset::detail::gpu {

template class DeviceSort<std::uint32_t, NoValue, KeyTraits<std::uint32_t>>;
template class DeviceSort<std::uint32_t, std::uint32_t, KeyTraits<std::uint32_t>>;
template class DeviceSort<std::uint64_t, NoValue, KeyTraits<std::uint64_t>>;
template class DeviceSort<std::uint64_t, std::uint32_t, KeyTraits<std::uint64_t>>;
template class DeviceSort<std::uint64_t, std::uint64_t, KeyTraits<std::uint64_t>>;

}  // namespace coset::detail::gpu
