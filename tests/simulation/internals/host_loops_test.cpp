// The host's loops in each instruction set, against the scalar arithmetic and the definitions of their results.
#include <doctest/doctest.h>

#include <coset/simulation/store/host/loops/loops.hpp>
#include <coset/simulation/store/host/scheduling.hpp>

#include <array>
#include <cmath>
#include <map>

#include "../support/random.hpp"

namespace coset::test {
namespace {

using detail::BinLoops;
using detail::InstructionSet;

template <class Check>
void for_each_instruction_set(Check&& check) {
  for (int instructions = 0; instructions <= static_cast<int>(detail::best_instruction_set()); ++instructions) {
    CAPTURE(instructions);
    check(BinLoops::of(static_cast<InstructionSet>(instructions)));
  }
}

bool has_bit(const detail::Word* words, std::size_t bit) { return (words[bit / 64] >> bit % 64 & 1) != 0; }

std::array<std::uint64_t, 4> limbs_of(const detail::NormSums& sums) {
  return {sums.magnitudes.low, sums.magnitudes.high, sums.squares.low, sums.squares.high};
}

TEST_CASE("vector tallies round as the scalar one does, also at ties and at the cutoff") {
  for_each_instruction_set([](const BinLoops& loops) {
    Random random(1);
    const detail::Rule truncation{.cutoff = 0x1p-3, .small_scale = 8};
    for (std::size_t count = 1; count < 200; ++count) {
      std::vector<double> values(count + BinLoops::padding, 0.01);
      detail::NormTally expected;
      for (std::size_t i = 0; i < count; ++i) {
        const double digits = i % 2 == 0 ? random.between(-4, 4) : static_cast<double>(random.below(8));
        values[i] = std::ldexp(digits, i % 5 == 0 ? -3 : -static_cast<int>(random.below(90)));
        truncation.cut(-0.5 * values[i], expected);
      }
      std::vector<detail::Word> compared(4);
      std::vector<detail::Word> cut(4);
      loops.compare(values.data(), count, -0.5, truncation, compared.data());
      CHECK(limbs_of(loops.cut(values.data(), count, -0.5, truncation, cut.data())) == limbs_of(expected.sums()));
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const bool passes = std::abs(values[i]) > 0x1p-2;
        wrong += has_bit(compared.data(), i) != passes || has_bit(cut.data(), i) != passes ? 1 : 0;
      }
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("a search finds the newest entry with the hash that is sought, narrowed first or not") {
  for_each_instruction_set([](const BinLoops& loops) {
    Random random(2);
    constexpr std::uint32_t entries = 1024;
    constexpr std::uint32_t difference = 0x2a5;
    std::vector<std::uint32_t> hashes(entries);
    std::map<std::uint32_t, std::uint32_t> newest;
    for (std::uint32_t entry = 0; entry < entries; ++entry) newest[hashes[entry] = random.below(4096)] = entry;
    std::vector<std::uint32_t> heads(2 * entries);
    std::vector<std::uint32_t> next(entries);
    const detail::KeyTable table{heads.data(), next.data(), 11};
    loops.insert(table, hashes.data(), 0, 333);
    loops.insert(table, hashes.data(), 333, entries);

    for (int round = 0; round < 8; ++round) {
      std::vector<detail::Word> plane(entries / 64 + BinLoops::padding);
      std::map<std::uint32_t, std::uint32_t> expected;
      for (std::uint32_t entry = 0; entry < entries; ++entry) {
        if (random.below(1 + round / 2 * 5) != 0) continue;
        plane[entry / 64] |= detail::Word{1} << entry % 64;
        if (newest.contains(hashes[entry] ^ difference)) expected[entry] = newest[hashes[entry] ^ difference];
      }
      std::vector lists(5, std::vector<std::uint32_t>(entries + BinLoops::padding));
      std::vector<detail::Word> bits(plane.size());
      detail::EntrySet seekers =
          loops.select({nullptr, plane.data(), true, entries / 64}, {lists[4].data(), bits.data()});
      const detail::PartnerSearch search{table,           hashes.data(),   difference,     lists[0].data(),
                                         lists[1].data(), lists[2].data(), lists[3].data()};
      if (round % 2 == 0) loops.narrow(search, seekers);
      loops.list(seekers, search.seekers);
      std::map<std::uint32_t, std::uint32_t> found;
      for (std::size_t i = loops.search(search, seekers.members); i-- > 0;) found[search.finders[i]] = search.found[i];
      CHECK(!expected.empty());
      CHECK(found == expected);
    }
  });
}

TEST_CASE("planes hold the wanted bits of keys of any width") {
  for_each_instruction_set([](const BinLoops& loops) {
    Random random(3);
    for (int stride = 1; stride <= 7; ++stride) {
      constexpr std::size_t runs = 3;
      const int key_words = std::max(1, stride - 1);
      std::vector<detail::Word> keys(64 * runs * stride + BinLoops::padding);
      std::vector<detail::Word> wanted(key_words);
      for (detail::Word& word : keys) word = random.below(SIZE_MAX);
      for (detail::Word& word : wanted) word = random.below(SIZE_MAX) >> random.below(64);
      std::vector<detail::Word> planes(64 * runs * key_words);
      loops.slice({keys.data(), key_words, stride, wanted.data(), planes.data(), runs}, 1, runs);
      std::size_t wrong = 0;
      for (std::size_t bit = 0; bit < 64 * wanted.size(); ++bit) {
        for (std::size_t key = 0; key < 64 * runs && has_bit(wanted.data(), bit); ++key) {
          wrong += has_bit(&planes[bit * runs], key) != (key >= 64 && has_bit(&keys[key * stride], bit)) ? 1 : 0;
        }
      }
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("windows grow longer only while the sum is steady and its bins are small") {
  detail::ScaleGauge gauge;
  const double least = gauge.scale();
  const auto pass = [&] {
    return detail::ScaleGauge::Pass{static_cast<std::size_t>(gauge.scale()), 1, 10, 100, false};
  };
  const auto after = [&](auto change) {
    detail::ScaleGauge::Pass changed = pass();
    change(changed);
    gauge.learn(changed);
    return gauge.scale();
  };
  CHECK(after([](auto& changed) { changed.growth = 2; }) == least);
  CHECK(after([](auto& changed) { changed.largest_component = 1; }) == least);
  for (int i = 0; i < 3; ++i) gauge.learn(pass());
  const double longer = gauge.scale();
  CHECK(longer > least);
  CHECK(after([](auto& changed) { changed.largest_bin = 101; }) < longer);
  const double safe = after([](auto& changed) { changed.handed_back = true; });
  for (int i = 0; i < 3; ++i) gauge.learn(pass());
  CHECK(gauge.scale() == safe);
}

TEST_CASE("large bins go first, and their overflows do not condemn the others") {
  std::vector<std::uint64_t> sizes(1000, 1);
  for (std::size_t i = 0; i < 20; ++i) sizes[37 * i + 5] = 1000 + i;
  detail::BinQueue queue(sizes, 4);
  for (std::size_t place = 0; place < 19; ++place) {
    CHECK(sizes[queue.bin_at(place)] == 1019 - place);
    queue.note(place, false);
  }
  CHECK(queue.is_hopeless(19));
  CHECK(!queue.is_hopeless(20));
}

}  // namespace
}  // namespace coset::test
