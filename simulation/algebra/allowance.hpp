#pragma once

#include <coset/core/free_memory.hpp>

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace coset::detail {

/// The bytes that an operation may take from one memory: a budget, or else 80% of what is free.
class Allowance {
 public:
  explicit Allowance(
      std::optional<std::uint64_t> budget, std::function<std::uint64_t()> free_bytes = [] { return free_host_bytes(); })
      : bytes_(budget), free_bytes_(std::move(free_bytes)) {}

  /// Throws std::length_error if `bytes` is more. `what` is the subject of the message.
  void require(double bytes, const std::string& what) {
    if (!bytes_ && bytes < 16 * mebibyte) return;  // asking the system would cost more than the work
    if (!bytes_) bytes_ = free_bytes_() / 5 * 4;
    const auto allowed = static_cast<double>(*bytes_);
    if (bytes <= allowed) return;
    throw std::length_error(what + " would take at least " + std::to_string(std::llround(std::ceil(bytes / mebibyte))) +
                            " MiB of memory, but only " + std::to_string(std::llround(std::floor(allowed / mebibyte))) +
                            " MiB can be used");
  }

 private:
  static constexpr double mebibyte = 1 << 20;

  std::optional<std::uint64_t> bytes_;
  std::function<std::uint64_t()> free_bytes_;
};

}  // namespace coset::detail
