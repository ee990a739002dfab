#pragma once

#include <coset/core/bits.hpp>
#include <coset/simulation/propagate.hpp>

#include <bit>
#include <cstdint>
#include <vector>

namespace coset::test {

/// A hash of a sequence of results, in which every bit and the order count.
class Digest {
 public:
  std::uint64_t hash() const { return hash_; }
  std::uint64_t words() const { return words_; }

  Digest& add(std::uint64_t word) {
    hash_ = detail::mix_bits(hash_ + word + ++words_);
    return *this;
  }

  Digest& add(double number) { return add(std::bit_cast<std::uint64_t>(number)); }

  Digest& add(const StepReport& report) {
    return add(report.value).add(report.terms).add(report.dropped_l1).add(report.dropped_l2);
  }

  Digest& add(const PauliSum& sum) {
    for (std::size_t term = 0; term < sum.size(); ++term) {
      add(sum.coefficient(term));
      for (const PauliFactor factor : sum.string(term)) {
        add(std::uint64_t{factor.qubit} << 2 | static_cast<std::uint64_t>(factor.pauli));
      }
    }
    return *this;
  }

  template <class Item>
  Digest& add(const std::vector<Item>& items) {
    for (const Item& item : items) add(item);
    return add(std::uint64_t{items.size()});
  }

  friend bool operator==(const Digest&, const Digest&) = default;

 private:
  std::uint64_t hash_ = 0;
  std::uint64_t words_ = 0;
};

}  // namespace coset::test
