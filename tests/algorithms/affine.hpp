#pragma once

#include <coset/core/host_device.hpp>

#include <cstdint>

namespace coset::test {

/// The map x -> scale * x + offset. Composition is associative and does not commute. Over-aligned, to test layouts.
struct alignas(16) Affine {
  std::uint64_t scale;
  std::uint64_t offset;
  bool operator==(const Affine&) const = default;
};

struct Compose {
  COSET_INLINE Affine operator()(const Affine& first, const Affine& second) const {
    return {first.scale * second.scale, first.offset * second.scale + second.offset};
  }
};

}  // namespace coset::test
