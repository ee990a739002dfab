#include <doctest/doctest.h>

#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/simulation/run/stored_sum.hpp>

#include <cmath>
#include <set>

#include "../support/engines.hpp"
#include "../support/random.hpp"

namespace coset::test {
namespace {

TEST_CASE("a sum that is read in many parts comes out as if it were sorted whole") {
  Random random(4);
  const std::vector<Qubit> qubit_of_slot{9, 4, 7, 0, 1, 30, 2, 5, 8, 3, 6, 11};
  std::vector<detail::Word> rows;
  std::vector<std::pair<double, PauliString>> terms;
  for (unsigned slots = 0; slots < 1U << qubit_of_slot.size(); ++slots) {
    // A third of the terms share one magnitude, which is more than a part holds.
    const double size = slots % 3 == 0 ? 0.125 : std::exp(random.between(-40, 5));
    const double coefficient = random.below(2) == 0 ? size : -size;
    detail::Word key = 0;
    std::vector<PauliFactor> factors;
    detail::for_each_bit(slots, [&](int slot) {
      key |= detail::Word{2} << 2 * slot;
      factors.push_back({qubit_of_slot[slot], Pauli::Z});
    });
    rows.insert(rows.end(), {key, detail::bit_cast<detail::Word>(coefficient)});
    terms.emplace_back(coefficient, PauliString(factors));
  }
  std::ranges::sort(terms, {}, [](const auto& term) { return std::pair(-std::abs(term.first), term.second); });
  PauliSum expected;
  for (const auto& [coefficient, string] : terms) expected.add(string, coefficient);

  auto store = host_store({.rule = {}, .memory_budget = 1 << 26});
  store->append(rows);
  PauliSum read;
  int chunks = 0;
  detail::StoredSum(std::move(store), qubit_of_slot, 1).for_each_chunk([&](const PauliSum& chunk) {
    ++chunks;
    for (std::size_t term = 0; term < chunk.size(); ++term) read.add(chunk.string(term), chunk.coefficient(term));
  });
  CHECK(chunks >= 8);
  CHECK(read == expected);
}

TEST_CASE("terms of one magnitude come out in the order of their strings, however long their common start") {
  Random random(5);
  constexpr Qubit slots = 90;
  std::vector<Qubit> qubit_of_slot(slots);
  for (Qubit slot = 0; slot < slots; ++slot) qubit_of_slot[slot] = slot * 37 % 101;
  std::set<PauliString> strings;
  std::vector<detail::Word> rows;
  for (int term = 0; term < 3000; ++term) {
    std::vector<detail::Word> row{0, 0, 0, detail::bit_cast<detail::Word>(0.5)};
    std::vector<PauliFactor> factors;
    for (Qubit slot = 0; slot < slots; ++slot) {
      if (random.below(40) != 0) continue;
      const detail::Word pauli = 1 + random.below(3);
      row[slot / 32] |= pauli << 2 * (slot % 32);
      factors.push_back({qubit_of_slot[slot], static_cast<Pauli>(pauli)});
    }
    if (strings.emplace(factors).second) rows.insert(rows.end(), row.begin(), row.end());
  }

  auto store = host_store({.rule = {}, .memory_budget = 1 << 26, .most_key_words = 3});
  store->widen(3);
  store->append(rows);
  std::vector<PauliString> read;
  detail::StoredSum(std::move(store), qubit_of_slot).for_each_chunk([&](const PauliSum& chunk) {
    for (std::size_t term = 0; term < chunk.size(); ++term) {
      read.emplace_back(std::vector(chunk.string(term).begin(), chunk.string(term).end()));
    }
  });
  CHECK(std::ranges::equal(read, strings));
}

TEST_CASE("order_by_words is a stable lexicographic sort") {
  Random random(6);
  for (const std::size_t count : {0, 1, 20, 3000, 100'000}) {
    std::vector<std::vector<std::uint64_t>> sequences(count);
    for (auto& words : sequences) {
      while (random.below(5) != 0) words.push_back(std::uint64_t{1 + random.below(3)} << 31 * random.below(3));
    }
    std::vector<std::size_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, [&](std::size_t a, std::size_t b) { return sequences[a] < sequences[b]; });
    CHECK(expected == detail::host::order_by_words(count, [&](std::size_t number, std::size_t depth) {
            return depth < sequences[number].size() ? sequences[number][depth] : 0;
          }));
  }
}

}  // namespace
}  // namespace coset::test
