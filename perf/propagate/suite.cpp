// The suite `propagate`, and the plain simulator that is its peer with --quick. peers/compare.py runs the same cases
// beside other simulators.
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "coset_run.hpp"
#include "harness.hpp"

namespace coset::perf {
namespace {

template <std::size_t words>
struct Key {
  std::array<std::uint64_t, words> x{};
  std::array<std::uint64_t, words> z{};

  explicit Key(const PauliString& string) {
    for (const PauliFactor& factor : string.factors()) {
      const std::uint64_t bit = std::uint64_t{1} << factor.qubit % 64;
      if (factor.pauli != Pauli::Z) x.at(factor.qubit / 64) |= bit;
      if (factor.pauli != Pauli::X) z.at(factor.qubit / 64) |= bit;
    }
  }

  bool operator==(const Key&) const = default;

  bool anticommutes_with(const Key& other) const {
    std::uint64_t clashes = 0;
    for (std::size_t w = 0; w < words; ++w) clashes ^= (x[w] & other.z[w]) ^ (z[w] & other.x[w]);
    return __builtin_parityll(clashes) != 0;
  }

  /// Turns Q into the string of i G Q, for a G that anticommutes with it, and returns the sign in front.
  double multiply_by(const Key& g) {
    int forward = 0;  // qubits that give XY, YZ or ZX, less those that give YX, ZY or XZ
    for (std::size_t w = 0; w < words; ++w) {
      const std::uint64_t clashes = (g.x[w] & z[w]) ^ (g.z[w] & x[w]);
      if (clashes != 0) {
        const std::uint64_t successors = ~(x[w] ^ g.x[w] ^ g.z[w]) & ~(z[w] ^ g.x[w]);
        forward += 2 * std::popcount(clashes & successors) - std::popcount(clashes);
      }
      x[w] ^= g.x[w];
      z[w] ^= g.z[w];
    }
    return (forward & 3) == 1 ? -1 : 1;
  }

  std::uint64_t hash() const {
    std::uint64_t state = 0;
    const auto absorb = [&](std::uint64_t word) { state = (state ^ (state >> 32) ^ word) * 0x9e3779b97f4a7c15; };
    for (std::size_t w = 0; w < words; ++w) {
      absorb(x[w]);
      absorb(z[w]);
    }
    absorb(0);
    return state >> 32;
  }
};

template <std::size_t words>
class Propagator {
 public:
  Propagator(const PauliString& observable, double cutoff) : terms_{{Key<words>(observable), 1}}, cutoff_(cutoff) {}

  void apply(const Rotation& rotation) {
    const Key<words> axis(rotation.axis);
    met_.clear();
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      if (terms_[term].key.anticommutes_with(axis)) met_.push_back(static_cast<std::uint32_t>(term));
    }
    if (std::abs(std::abs(rotation.angle) - std::numbers::pi / 2) <= 1e-12) {
      const double sine = rotation.angle > 0 ? 1 : -1;
      for (const std::uint32_t term : met_) terms_[term].coefficient *= sine * terms_[term].key.multiply_by(axis);
    } else {
      mix(axis, std::cos(rotation.angle), std::sin(rotation.angle));
      drop_small_terms();
    }
  }

  StepReport report(const std::string& state) const {
    StepReport report{.terms = terms_.size()};
    for (const Term& term : terms_) {
      if (term.key.x != decltype(term.key.x){}) continue;
      double value = term.coefficient;
      for (std::size_t qubit = 0; qubit < state.size(); ++qubit) {
        if (state[qubit] == '1' && (term.key.z.at(qubit / 64) >> qubit % 64 & 1) != 0) value = -value;
      }
      report.value += value;
    }
    return report;
  }

 private:
  struct Term {
    Key<words> key;
    double coefficient;
  };
  static constexpr std::uint32_t vacant = UINT32_MAX;

  /// The slot that holds `key`, or the vacant one where it belongs.
  std::uint32_t& slot_of(const Key<words>& key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = key.hash() & mask;
    while (slots_[slot] != vacant && terms_[slots_[slot]].key != key) slot = (slot + 1) & mask;
    return slots_[slot];
  }

  /// A term's partner meets the gate too, so the table need hold only the terms that do.
  void mix(const Key<words>& axis, double cosine, double sine) {
    slots_.assign(std::bit_ceil(2 * met_.size() + 1), vacant);
    for (const std::uint32_t term : met_) slot_of(terms_[term].key) = term;
    for (const std::uint32_t term : met_) {
      Key<words> key = terms_[term].key;
      const double signed_sine = sine * key.multiply_by(axis);
      const double own = terms_[term].coefficient;
      const std::uint32_t partner = slot_of(key);
      if (partner == vacant) {
        terms_[term].coefficient = cosine * own;
        if (std::abs(signed_sine * own) > cutoff_) terms_.push_back({key, signed_sine * own});
      } else if (partner > term) {
        const double other = terms_[partner].coefficient;
        terms_[term].coefficient = cosine * own - signed_sine * other;
        terms_[partner].coefficient = cosine * other + signed_sine * own;
      }
    }
  }

  void drop_small_terms() {
    for (auto term = met_.rbegin(); term != met_.rend(); ++term) {
      if (std::abs(terms_[*term].coefficient) > cutoff_) continue;
      terms_[*term] = terms_.back();
      terms_.pop_back();
    }
  }

  std::vector<Term> terms_;
  std::vector<std::uint32_t> met_;  // the terms that anticommute with the current gate, ascending
  std::vector<std::uint32_t> slots_;
  double cutoff_;
};

template <std::size_t words>
StepReport propagate_in(const Step& step, const Run& run, const std::string& state) {
  Propagator<words> propagator(PauliString(run.observable), run.cutoff);
  for (std::size_t repeat = 0; repeat < run.repeat; ++repeat) {
    for (auto gate = step.rotations.rbegin(); gate != step.rotations.rend(); ++gate) propagator.apply(*gate);
  }
  return propagator.report(state);
}

/// Pauli propagation as it is usually done: one pass over the sum for each gate, with a hash table to pair the terms
/// that the gate mixes. One thread, up to 384 qubits. Reports `value` and `terms`, under Coset's truncation rule.
StepReport propagate_with_hash_table(const Step& step, const Run& run, const std::string& state) {
  const std::size_t qubits = step.circuit.qubits();
  if (qubits <= 64) return propagate_in<1>(step, run, state);
  if (qubits <= 128) return propagate_in<2>(step, run, state);
  if (qubits <= 192) return propagate_in<3>(step, run, state);
  if (qubits <= 384) return propagate_in<6>(step, run, state);
  throw std::invalid_argument("the hash-table peer takes at most 384 qubits");
}

Measurement measure(const Session& session, const Case& chosen) {
  const StepReport ours = prepare_coset(session.backend, chosen)();
  StepReport peer;
  if (session.quick) {
    const Step step = chosen.step();
    const double seconds = seconds_of([&] { peer = propagate_with_hash_table(step, chosen.run, chosen.state); });
    peer.seconds = seconds;
  } else {  // where the hash table would take minutes or hours
    peer = prepare_coset(session.backend, chosen, {}, /*portable=*/true)();
  }
  check_agreement(chosen.name, ours, peer);
  return {.name = chosen.name,
          .seconds = ours.seconds,
          .peer = session.quick ? "hash table, one thread" : "portable Kokkos kernels",
          .peer_seconds = peer.seconds,
          .extra = {{"terms", static_cast<double>(ours.terms)},
                    {"value", ours.value},
                    {"peak_bytes", static_cast<double>(ours.peak_bytes)}}};
}

void run_suite(Session& session) {
  const std::string size = session.size<std::string>("/quick", "/small", "/large");
  for (const Case& each : cases()) {
    if (each.name.ends_with(size) && session.wants(each.name)) session.record(measure(session, each));
  }
}

const Registration registration("propagate", {"whole runs of the benchmark circuits", run_suite});

}  // namespace
}  // namespace coset::perf
