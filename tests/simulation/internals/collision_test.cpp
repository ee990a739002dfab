// Keys are built to have equal hashes, which no random circuit would give.
#include <doctest/doctest.h>

#include <coset/simulation/engine/row.hpp>

#include <array>

#include "../oracles/gate_by_gate.hpp"
#include "../support/compare.hpp"
#include "../support/engines.hpp"
#include "../support/random.hpp"

namespace coset::test {
namespace {

using detail::Word;
using Key = std::array<Word, 2>;
constexpr Qubit width = 64;

/// The string of a key, where slot q holds qubit q.
PauliString string_of(const Key& key) {
  std::vector<PauliFactor> factors;
  for (Qubit qubit = 0; qubit < width; ++qubit) {
    const auto pauli = static_cast<Pauli>(key[qubit / 32] >> 2 * (qubit % 32) & 3);
    if (pauli != Pauli::I) factors.push_back({qubit, pauli});
  }
  return PauliString(factors);
}

Key key_with_hash(Word first, Word hash) { return {first, detail::extend_linear_hash(first, 0) ^ hash}; }

TEST_CASE("terms with equal hashes are neither merged nor taken for partners") {
  Random random(3);
  // This string sorts first, so it gives every qubit its own slot.
  PauliSum observable = PauliSum().add(string_of({detail::x_bits, detail::x_bits}), 0.5);
  constexpr Word hash = 0x123456789abcdef0;
  constexpr Word x0 = 1;
  constexpr Word z0 = 2;
  const Word partner_hash = hash ^ detail::linear_hash(Key{x0, 0}.data(), 2);
  for (int i = 0; i < 60; ++i) {
    const Word first = random.below(std::size_t{1} << 60) << 2 | z0;
    const Key key = key_with_hash(first, hash);
    const Key partner = key_with_hash(first ^ x0, partner_hash);
    REQUIRE(detail::linear_hash(key.data(), 2) == hash);
    REQUIRE(key[1] == partner[1]);
    if (i % 3 != 0) observable.add(string_of(key), random.between(-1, 1));
    if (i % 3 != 1) observable.add(string_of(partner), random.between(-1, 1));
  }

  Circuit circuit(width);
  circuit.add("rx", {0}, {0.4}).add("ry", {0}, {0.7}).add("rx", {0}, {0.3});
  const PauliSum expected = propagate_gate_by_gate({circuit, observable}).sum;
  for (const Engine& engine : all_engines()) {
    CAPTURE(engine.name);
    CHECK(difference(engine(circuit, observable).sum.to_pauli_sum(), expected) == "");
  }
}

}  // namespace
}  // namespace coset::test
