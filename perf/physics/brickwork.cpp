#include "brickwork.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <span>

#include "harness.hpp"

namespace coset::perf {
namespace {

using Complex = std::complex<double>;

/// The Box-Muller transform, since std::normal_distribution differs between standard libraries.
Complex gaussian(std::mt19937_64& bits) {
  const auto unit = [&] { return uniform(bits, 0, 1) + 0x1p-53; };  // never 0
  const double radius = std::sqrt(-std::log(unit()));
  return std::polar(radius, 2 * std::numbers::pi * unit());
}

Complex dot(std::span<const Complex> left, std::span<const Complex> right) {
  const auto conjugate_times = [](Complex a, Complex b) { return std::conj(a) * b; };
  return std::inner_product(left.begin(), left.end(), right.begin(), Complex(), std::plus(), conjugate_times);
}

/// Gaussian rows, made orthonormal.
Channel::Matrix haar_unitary(std::mt19937_64& bits) {
  Channel::Matrix matrix(16);
  std::ranges::generate(matrix, [&] { return gaussian(bits); });
  const auto row = [&](std::size_t index) { return std::span(matrix).subspan(4 * index, 4); };
  for (std::size_t next = 0; next < 4; ++next) {
    for (std::size_t done = 0; done < next; ++done) {
      const Complex share = dot(row(done), row(next));
      for (std::size_t column = 0; column < 4; ++column) row(next)[column] -= share * row(done)[column];
    }
    const double length = std::sqrt(dot(row(next), row(next)).real());
    for (Complex& entry : row(next)) entry /= length;
  }
  return matrix;
}

std::uint64_t strings_with_support(std::size_t support) {
  std::uint64_t strings = 1;
  for (int weight = std::popcount(support); weight > 0; --weight) strings *= 3;
  return strings;
}

/// Takes `terms`, the number of strings with each support, through a gate. Returns how many it acted on.
std::uint64_t spread(std::vector<std::uint64_t>& terms, Qubit left) {
  std::uint64_t met = 0;
  for (std::size_t rest = 0; rest < terms.size(); ++rest) {
    if ((rest >> left & 3) != 0) continue;
    const auto supports = {rest | 1U << left, rest | 2U << left, rest | 3U << left};
    const std::uint64_t before = met;
    for (const std::size_t support : supports) met += terms[support];
    if (met == before) continue;
    for (const std::size_t support : supports) terms[support] = strings_with_support(support);
  }
  return met;
}

}  // namespace

std::vector<Brick> Brickwork::bricks() const {
  std::mt19937_64 bits(1);
  std::vector<Brick> all;
  for (const Qubit first : {0, 1}) {
    for (Qubit left = first; left + 1 < qubits; left += 2) all.push_back({left, haar_unitary(bits)});
  }
  return all;
}

Circuit Brickwork::circuit() const {
  Circuit step(qubits);
  for (const Brick& brick : bricks()) step.apply(Channel::unitary(brick.matrix), {brick.left, brick.left + 1});
  return step;
}

BrickworkCounts count_untruncated(const Brickwork& brickwork) {
  std::vector<std::uint64_t> terms(std::size_t{1} << brickwork.qubits);
  terms[std::size_t{1} << brickwork.middle()] = 1;
  std::vector<Brick> backwards = brickwork.bricks();
  std::ranges::reverse(backwards);
  BrickworkCounts counts;
  for (std::size_t step = 0; step < brickwork.repeat; ++step) {
    for (const Brick& brick : backwards) counts.meetings += spread(terms, brick.left);
  }
  counts.terms = std::reduce(terms.begin(), terms.end());
  return counts;
}

}  // namespace coset::perf
