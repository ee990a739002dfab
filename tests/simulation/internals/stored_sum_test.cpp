#include <doctest/doctest.h>

#include <coset/simulation/engine/host/host_store.hpp>
#include <coset/simulation/engine/stored_sum.hpp>

#include <cmath>

#include "../support/random.hpp"

namespace coset::test {
namespace {

TEST_CASE("a sum that is read in many bands comes out as if it were sorted whole") {
  Random random(4);
  const std::vector<Qubit> qubit_of_slot{9, 4, 7, 0, 1, 30, 2, 5, 8, 3, 6, 11};
  std::vector<detail::Word> rows;
  std::vector<std::pair<double, PauliString>> terms;
  for (unsigned slots = 0; slots < 1U << qubit_of_slot.size(); ++slots) {
    // A third of the terms share one magnitude, which is more than a band holds.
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

  auto store = detail::make_host_store({.truncation = {}, .memory_budget = 1 << 26}, {});
  store->append(rows);
  PauliSum read;
  int chunks = 0;
  detail::StoredSum(std::move(store), qubit_of_slot, 1).for_each_chunk([&](const PauliSum& chunk) {
    ++chunks;
    for (std::size_t term = 0; term < chunk.size(); ++term) read.add(chunk.string(term), chunk.coefficient(term));
  });
  CHECK(chunks >= 6);
  CHECK(read == expected);
}

}  // namespace
}  // namespace coset::test
