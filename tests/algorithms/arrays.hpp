// Moves test data between std::vector and views.
#pragma once

#include <coset/core/kokkos_compat.hpp>

#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

namespace coset::test {

template <class T, class Space>
using Array = Kokkos::View<T*, Kokkos::Device<Space, typename Space::memory_space>>;

template <class T, class Space>
Array<T, Space> uninitialized(const Space& /*space*/, std::size_t count) {
  return Array<T, Space>(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("test")), count);
}

/// Copies bytes once the work on `space` is done. One instantiation serves every item type.
template <class ToMemory, class FromMemory, class Space>
void copy_bytes(const Space& space, void* to, const void* from, std::size_t bytes) {
  detail::fence(space, "test");
  if constexpr (detail::is_host_space<Space>) {
    if (bytes != 0) std::memcpy(to, from, bytes);
  } else {
    Kokkos::deep_copy(Kokkos::View<char*, ToMemory>(static_cast<char*>(to), bytes),
                      Kokkos::View<const char*, FromMemory>(static_cast<const char*>(from), bytes));
  }
}

template <class Space, class T>
Array<T, Space> upload(const Space& space, const std::vector<T>& items) {
  const auto array = uninitialized<T>(space, items.size());
  copy_bytes<typename Space::memory_space, Kokkos::HostSpace>(space, array.data(), items.data(),
                                                              items.size() * sizeof(T));
  return array;
}

template <class Space, class View>
auto download(const Space& space, const View& array) {
  std::vector<typename View::non_const_value_type> items(array.span());
  copy_bytes<Kokkos::HostSpace, typename Space::memory_space>(space, items.data(), array.data(),
                                                              items.size() * sizeof(items[0]));
  return items;
}

/// Equality that tells -0.0 from +0.0, and holds for NaNs. `T` must have no padding.
template <class T>
bool same_bytes(const T& a, const T& b) {
  return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof(T)) == 0;
}

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(static_cast<const void*>(a.data()), b.data(), a.size() * sizeof(T)) == 0);
}

}  // namespace coset::test
