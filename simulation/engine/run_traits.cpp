#include <coset/simulation/engine/run_traits.hpp>

#include <array>
#include <charconv>

namespace coset::detail {
namespace {

std::string text_of(const Digest& digest) { return std::to_string(digest.value()); }
std::string text_of(bool is_on) { return is_on ? "on" : "off"; }

std::string text_of(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

template <class Count>
std::string text_of(const std::optional<Count>& limit) {
  return limit ? std::to_string(*limit) : "none";
}

void add_number(Digest& digest, double number) { digest.add(bit_cast<Word>(number == 0 ? 0.0 : number)); }

std::string digest_of(const GateList& gates, const std::vector<std::int64_t>& names) {
  Digest digest;
  for (std::size_t position = 0; position < gates.size(); ++position) {
    const LoweredGate& gate = gates[position];
    digest.add(Word{gate.weight} << 16 | Word{gate.turns} << 8 | static_cast<Word>(gate.kind));
    for (const auto [qubit, pauli] : gates.factors(gate)) {
      digest.add(static_cast<Word>(names[qubit]) << 2 | static_cast<Word>(pauli));
    }
    if (gate.kind == LoweredGate::Kind::rotation) add_number(digest, gate.angle);
    if (gate.kind != LoweredGate::Kind::channel) continue;
    for (const PauliString& probe : gates.part(gate)->probes) digest.add(probe.weight());
    for (const double value : gates.part(gate)->values) add_number(digest, value);
  }
  return text_of(digest);
}

std::string digest_of(const ProductState& state) {
  Digest digest;
  for (std::size_t qubit = 0; qubit < state.size(); ++qubit) {
    const auto [x, y, z] = state[qubit];
    if (x == 0 && y == 0 && z == 1) continue;  // as in an empty state
    digest.add(qubit);
    for (const double component : {x, y, z}) add_number(digest, component);
  }
  return text_of(digest);
}

/// Where reordering has put each operation.
std::string digest_of_order(const CircuitPlan& circuit) {
  Digest digest;
  for (const Segment& segment : circuit.stages[0].forward) {
    digest.add(segment.gates_before);
    for (const Operation& operation : segment.operations) {
      for (const PackedPauli& string : operation.strings()) string.for_each_set_bit([&](Bit bit) { digest.add(bit); });
    }
  }
  return text_of(digest);
}

}  // namespace

std::string digest_of(const PauliSum& sum) {
  Digest digest;
  for (std::size_t term = 0; term < sum.size(); ++term) {
    digest.add(sum.string(term).size());
    for (const auto [qubit, pauli] : sum.string(term)) digest.add(Word{qubit} << 2 | static_cast<Word>(pauli));
    add_number(digest, sum.coefficient(term));
  }
  return text_of(digest);
}

std::vector<std::int64_t> qubit_names(const QubitNumbering& numbering) {
  std::vector<std::int64_t> names(numbering.size());
  std::int64_t hidden = 0;
  for (Qubit number = 0; number < names.size(); ++number) {
    names[number] =
        numbering.qubit(number) == QubitNumbering::hidden ? --hidden : std::int64_t{numbering.qubit(number)};
  }
  return names;
}

std::vector<RunTrait> traits_of(const RunPlan& plan, const PauliSum& observable, const PropagateOptions& options) {
  const std::vector<std::int64_t> names = qubit_names(plan.numbering);
  std::vector<RunTrait> traits{
      {"repeat", std::to_string(options.repeat)},
      {"cutoff", text_of(options.cutoff)},
      {"max_weight", text_of(options.max_weight)},
      {"max_terms", text_of(options.max_terms)},
      {"max_terms_interval", options.max_terms ? std::to_string(options.max_terms_interval) : "none"},
      {"raise_cutoff", text_of(options.raise_cutoff)},
      {"direction", options.direction == Direction::schrodinger ? "schrodinger" : "heisenberg"},
      {"dense_gates", text_of(options.dense_gates)},
      {"reorder", text_of(options.reorder)},
      {"circuit", digest_of((plan.followed_step ? *plan.followed_step : plan.step).gates, names),
       "circuit or its noise"},
      {"prepare", plan.prepare ? digest_of(plan.prepare->gates, names) : "none", "preparation"},
      {"observable", digest_of(observable.simplified()), "observable"},
      {"state", digest_of(options.state), "state"}};
  if (options.reorder) traits.push_back({"order", digest_of_order(plan.step), "order of the reordered gates"});
  return traits;
}

}  // namespace coset::detail
