// Keys are built to have equal hashes, which no random circuit would give.
#include <doctest/doctest.h>

#include <coset/simulation/store/host/loops/loops.hpp>
#include <coset/simulation/terms/row.hpp>

#include <array>
#include <unordered_map>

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

/// Checks a sum of keys with Z on qubit 0 that all have one hash, and of their products with X there.
void check_colliding(const std::vector<Key>& keys, const std::vector<Engine>& engines) {
  Random random(3);
  // This string sorts first, so it gives every qubit its own slot.
  PauliSum observable = PauliSum().add(string_of({detail::x_bits, detail::x_bits}), 0.5);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i % 3 != 0) observable.add(string_of(keys[i]), random.between(-1, 1));
    if (i % 3 != 1) observable.add(string_of({keys[i][0] ^ 1, keys[i][1]}), random.between(-1, 1));
  }

  Circuit circuit(width);
  circuit.add("rx", {0}, {0.4}).add("ry", {0}, {0.7}).add("rx", {0}, {0.3});
  const PauliSum expected = propagate_gate_by_gate({circuit, observable}).sum;
  for (const Engine& engine : engines) {
    CAPTURE(engine.name);
    CHECK(difference(engine(circuit, observable).sum.to_pauli_sum(), expected) == "");
  }
}

TEST_CASE("terms with equal hashes are neither merged nor taken for partners") {
  Random random(3);
  constexpr Word hash = 0x123456789abcdef0;
  std::vector<Key> keys;
  for (int i = 0; i < 60; ++i) {
    keys.push_back(key_with_hash(random.below(std::size_t{1} << 60) << 2 | 2, hash));
    REQUIRE(detail::linear_hash(keys.back().data(), 2) == hash);
  }
  check_colliding(keys, all_engines());
}

TEST_CASE("nor are they where the host's short hashes are equal") {
  using detail::InstructionSet;
  for (const InstructionSet instructions : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    if (instructions > detail::best_instruction_set()) continue;
    const auto hash_of = [&](const Key& key) {
      std::uint32_t hash = 0;
      detail::BinLoops::of(instructions).hash(key.data(), 2, 1, &hash);
      return hash;
    };
    // Between keys with no X bits the whole hash is linear, so each collision doubles the keys.
    Random random(4);
    std::vector<Key> keys{{2, 0}};
    std::unordered_map<std::uint32_t, Key> seen;
    while (keys.size() < 64) {
      const Key key{random.below(SIZE_MAX) << 2 & ~detail::x_bits, random.below(SIZE_MAX) & ~detail::x_bits};
      const auto [earlier, is_new] = seen.try_emplace(hash_of(key), key);
      const Key difference{key[0] ^ earlier->second[0], key[1] ^ earlier->second[1]};
      for (std::size_t i = is_new ? 0 : keys.size(); i-- > 0;) {
        keys.push_back({keys[i][0] ^ difference[0], keys[i][1] ^ difference[1]});
      }
    }
    for (const Key& key : keys) REQUIRE(hash_of(key) == hash_of(keys[0]));
    check_colliding(keys, {engines_with({.instructions = instructions}).front()});
  }
}

}  // namespace
}  // namespace coset::test
