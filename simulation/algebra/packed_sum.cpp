#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/algebra/packed_sum.hpp>

#include <fmt/format.h>

#include <limits>
#include <stdexcept>
#include <type_traits>

namespace coset::detail {
namespace {

void append(PackedSum& packed, PauliStringView string, std::complex<double> coefficient) {
  for (const auto [qubit, pauli] : string) {
    if (packed.blocks.size() == packed.starts.back() || packed.blocks.back().index != qubit / 64) {
      packed.blocks.push_back({.index = qubit / 64});
    }
    const auto bits = static_cast<std::uint64_t>(pauli);
    packed.blocks.back().x |= (bits & 1) << qubit % 64;
    packed.blocks.back().z |= (bits >> 1) << qubit % 64;
  }
  packed.starts.push_back(packed.blocks.size());
  packed.coefficients.push_back({coefficient.real(), coefficient.imag()});
}

}  // namespace

void PackedSum::add(ProductString string, ComplexParts coefficient) {
  for (QubitBlock block = string.next(); !block.is_identity(); block = string.next()) blocks.push_back(block);
  starts.push_back(blocks.size());
  coefficients.push_back(coefficient);
}

template <class Sum>
PackedSum pack(const Sum& first, const Sum& second) {
  constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
  const std::size_t terms = first.size() + second.size();
  if (terms > most) throw std::length_error(fmt::format("an operation takes at most {} terms, not {}", most, terms));
  PackedSum packed;
  packed.blocks.reserve(terms);
  packed.starts.reserve(terms + 1);
  packed.coefficients.reserve(terms);
  for (const Sum* sum : {&first, &second}) {
    for (std::size_t term = 0; term < sum->size(); ++term) append(packed, sum->string(term), sum->coefficient(term));
  }
  return packed;
}

template <class Sum>
Sum unpack(const PackedSum& packed) {
  Sum sum;
  std::vector<PauliFactor> factors;
  for (std::size_t term = 0; term < packed.size(); ++term) {
    factors.clear();
    for (std::size_t at = packed.starts[term]; at < packed.starts[term + 1]; ++at) {
      const QubitBlock& block = packed.blocks[at];
      for_each_bit(block.x | block.z, [&](int bit) {
        factors.push_back(
            {block.index * 64 + bit, static_cast<Pauli>((block.x >> bit & 1) | (block.z >> bit & 1) << 1)});
      });
    }
    const auto [real, imag] = packed.coefficients[term];
    if constexpr (std::is_same_v<Sum, PauliSum>) {
      sum.add(PauliStringView(factors), real);
    } else {
      sum.add(PauliStringView(factors), {real, imag});
    }
  }
  return sum;
}

template PackedSum pack(const PauliSum&, const PauliSum&);
template PackedSum pack(const ComplexPauliSum&, const ComplexPauliSum&);
template PauliSum unpack(const PackedSum&);
template ComplexPauliSum unpack(const PackedSum&);

std::vector<Partner> list_partners(const PackedSum& sum, std::span<const std::uint64_t> keys, Pairing pairing) {
  std::vector<Partner> partners;
  for (std::uint32_t term = 0; term < sum.size(); ++term) {
    if (pairing == Pairing::all) {
      partners.push_back({keys[term], term, false, {}});
      continue;
    }
    for (std::size_t at = sum.starts[term]; at < sum.starts[term + 1]; ++at) {
      partners.push_back({keys[term], term, sum.starts[term + 1] - sum.starts[term] == 1, sum.blocks[at]});
    }
  }
  const auto word_at = [&](std::size_t partner, std::size_t depth) -> std::uint64_t {
    if (depth == 0) return std::uint64_t{partners[partner].block.index} + 1;
    return depth == 1 ? partners[partner].key : 0;
  };
  return host::in_order(partners, host::order_by_words(partners.size(), word_at));
}

}  // namespace coset::detail
