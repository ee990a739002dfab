#include <coset/algorithms/host/sorted_order.hpp>
#include <coset/core/free_memory.hpp>
#include <coset/simulation/algebra/operations.hpp>
#include <coset/simulation/terms/exact_sum.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace coset {
namespace {

template <class Sum, class Number>
Sum add_multiple(Sum total, Number factor, const Sum& sum) {
  for (std::size_t term = 0; term < sum.size(); ++term) total.add(sum.string(term), factor * sum.coefficient(term));
  return total;
}

}  // namespace

PauliSum operator+(PauliSum left, const PauliSum& right) { return add_multiple(std::move(left), 1.0, right); }
PauliSum operator-(PauliSum left, const PauliSum& right) { return add_multiple(std::move(left), -1.0, right); }
PauliSum operator*(double factor, const PauliSum& sum) { return add_multiple({}, factor, sum); }

ComplexPauliSum operator+(ComplexPauliSum left, const ComplexPauliSum& right) {
  return add_multiple(std::move(left), 1.0, right);
}
ComplexPauliSum operator-(ComplexPauliSum left, const ComplexPauliSum& right) {
  return add_multiple(std::move(left), -1.0, right);
}
ComplexPauliSum operator*(std::complex<double> factor, const ComplexPauliSum& sum) {
  return add_multiple({}, factor, sum);
}

namespace detail {
namespace {

double finite(double number) {
  if (!std::isfinite(number)) throw std::overflow_error("a number in the result is too large for a double");
  return number;
}

const PackedSum& identity() {
  static const PackedSum sum = pack(PauliSum{{"I", 1}});
  return sum;
}

ProductString string_of(const PairJob& job, const PairSum& sum) {
  return {job.left.view().string(sum.left), job.right.view().string(sum.right)};
}

/// Returns a `Collector` that has been given all strings of the job. After a hash collision it starts afresh with
/// another hash, so no result depends on a hash.
template <class Collector, class... Arguments>
Collector collect(const AlgebraKernels& kernels, const PairJob& job, const Arguments&... arguments) {
  for (LinearHash hash{0, kernels.overrides().first_hash_mask};; hash = {hash.seed + 1}) {
    Collector collector(arguments...);
    if (kernels.sum_pairs(job, hash, std::ref(collector))) return collector;
  }
}

class TermCollector {
 public:
  TermCollector(const PairJob& job, const AlgebraOverrides& overrides)
      : job_(job), allowance_(overrides.memory_budget) {}

  void operator()(std::span<const PairSum> sums, double share) {
    for (const PairSum& sum : sums) {
      if (sum.coefficient.is_zero()) continue;
      sums_.push_back({sum.left, sum.right, {finite(sum.coefficient.real), finite(sum.coefficient.imag)}});
      // The term is held here, packed, and in the end unpacked, all in vectors that grow by doubling.
      bytes_ += 2 * sizeof(PairSum) + 2 * (sizeof(ComplexParts) + sizeof(std::size_t));
      ProductString string = string_of(job_, sum);
      for (QubitBlock block = string.next(); !block.is_identity(); block = string.next()) {
        bytes_ += sizeof block + 2 * sizeof(PauliFactor) * popcount(block.x | block.z);
      }
    }
    // A result that is far too large is refused early. The margin is for an uneven hash.
    share_ += share;
    allowance_.require(static_cast<double>(bytes_) * std::max(1.0, 0.125 / share_), "the resulting sum");
  }

  PackedSum finish(double factor) && {
    const std::vector<std::size_t> order = host::order_by_key(
        sums_.size(), [this](std::size_t at) { return std::uint64_t{sums_[at].left} << 32 | sums_[at].right; });
    PackedSum packed;
    packed.starts.reserve(sums_.size() + 1);
    packed.coefficients.reserve(sums_.size());
    for (const std::size_t at : order) {
      const PairSum& sum = sums_[at];
      packed.add(string_of(job_, sum), {finite(factor * sum.coefficient.real), finite(factor * sum.coefficient.imag)});
    }
    return packed;
  }

 private:
  const PairJob& job_;
  Allowance allowance_;
  std::vector<PairSum> sums_;
  std::uint64_t bytes_ = 0;
  double share_ = 0;
};

struct TotalCollector {
  ExactSum real;
  ExactSum imag;

  void operator()(std::span<const PairSum> sums, double /*share*/) {
    for (const PairSum& sum : sums) {
      real.add(finite(sum.coefficient.real));
      imag.add(finite(sum.coefficient.imag));
    }
  }
};

PackedSum sum_of_products(const AlgebraKernels& kernels, const PairJob& job, double factor = 1) {
  return collect<TermCollector>(kernels, job, job, kernels.overrides()).finish(factor);
}

}  // namespace

void Allowance::require(double bytes, const std::string& what) {
  constexpr double mebibyte = 1 << 20;
  if (!bytes_ && bytes < 16 * mebibyte) return;  // Asking the system would cost more than the work.
  if (!bytes_) bytes_ = default_budget(free_bytes_());
  const auto allowed = static_cast<double>(*bytes_);
  if (bytes <= allowed) return;
  throw std::length_error(fmt::format("{} would take at least {:.0f} MiB of memory, but only {:.0f} MiB can be used",
                                      what, std::ceil(bytes / mebibyte), std::floor(allowed / mebibyte)));
}

PackedSum merge_packed(const AlgebraKernels& kernels, const PackedSum& sum) {
  return sum_of_products(kernels, {sum, identity()});
}

// With merged factors, no string comes from more pairs than the smaller has terms. That bounds the scratch.

PackedSum multiply_packed(const AlgebraKernels& kernels, const PackedSum& left, const PackedSum& right) {
  return sum_of_products(kernels, {merge_packed(kernels, left), merge_packed(kernels, right)});
}

PackedSum commute_packed(const AlgebraKernels& kernels, const PackedSum& left, const PackedSum& right) {
  return sum_of_products(kernels, {merge_packed(kernels, left), merge_packed(kernels, right), Pairing::anticommuting},
                         2);
}

std::complex<double> overlap_packed(const AlgebraKernels& kernels, const PackedSum& both, std::size_t split) {
  const auto total =
      collect<TotalCollector>(kernels, {both, identity(), Pairing::all, static_cast<std::uint32_t>(split)});
  return {finite(total.real.rounded()), finite(total.imag.rounded())};
}

SumNorms norms_packed(const AlgebraKernels& kernels, const PackedSum& sum) {
  const std::vector<ComplexParts> coefficients = merge_packed(kernels, sum).coefficients;
  ExactSum magnitudes;
  for (const auto [real, imag] : coefficients) magnitudes.add(finite(std::hypot(real, imag)));
  const double l1 = finite(magnitudes.rounded());

  // Scaled by a power of two, the squares that matter neither overflow nor underflow.
  const int exponent = l1 == 0 ? 0 : std::ilogb(l1);
  ExactSum squares;
  for (const auto [real, imag] : coefficients) {
    for (const double part : {std::ldexp(real, -exponent), std::ldexp(imag, -exponent)}) squares.add(part * part);
  }
  return {l1, std::ldexp(std::sqrt(squares.rounded()), exponent)};
}

}  // namespace detail
}  // namespace coset
