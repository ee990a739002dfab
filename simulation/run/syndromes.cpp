#include <coset/simulation/run/syndromes.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

namespace coset::detail {
namespace {

// These numbers trade time for accuracy. perf/gradients/gradient_tables.py measures both.

/// One gate brings a near string to the value with at most the largest sine, but many gates can do so.
constexpr double near_per_sine = 8;
/// If the gates have more syndromes than this, as in a deep circuit with Cliffords, then a large share of all strings
/// is near, and each through few gates. Their prospect falls in proportion.
constexpr double most_marks_per_qubit = 4;
/// A far string needs two gates at least, and most need more. Where angles are large, cosines damp it too.
constexpr double far_per_two_sines = 0.5;
constexpr double most_far = 0.1;
/// Right at a Clifford, no value keeps any of the terms that the derivative needs, so their tangents must do more.
constexpr double sine_at_a_clifford = 0x1p-12;
constexpr double push_at_a_clifford = 4;
/// No prospect is 0, so that a cutoff of 0 drops nothing.
constexpr double least_prospect = 0x1p-20;

constexpr std::size_t most_filter_words = 1 << 17;
/// With so many of the 64 bits of a word set on average, about one string in 10,000 is taken for near by mistake.
constexpr std::size_t filter_bits_per_word = 3;

Word random_word(Word seed) { return mix_bits(0x9e3779b97f4a7c15 * (seed + 1)); }

Word syndrome_in(std::span<const Word> table, const PackedPauli& string) {
  Word syndrome = 0;
  string.for_each_set_bit([&](Bit bit) { syndrome ^= table[bit]; });
  return syndrome;
}

/// The sine of the angle between a rotation and its nearest Clifford.
double lesser_of(const Operation& rotation) { return std::min(std::abs(rotation.cos), std::abs(rotation.sin)); }

/// Its sign and a part of its size are random, so that the derivatives by different angles seldom cancel.
double random_push(const Operation& rotation, Word seed) {
  const Word random = random_word(seed);
  const double share = 0.5 + std::ldexp(static_cast<double>(random >> 12), -53);
  return ((random & 1) != 0 ? -share : share) * (lesser_of(rotation) < sine_at_a_clifford ? push_at_a_clifford : 1);
}

/// The operations of some segments, in their order.
auto operations_of(MeteredVector<Segment>& segments) {
  return segments | std::views::transform(&Segment::operations) | std::views::join;
}

}  // namespace

Syndromes::Syndromes(RunPlan& plan, const PropagateOptions& options, RunMemory& memory)
    : plan_(plan), options_(options) {
  const std::size_t circuits = plan.circuits(options.repeat);
  std::size_t steps = plan.numbering.size();
  for (std::size_t circuit = 0; circuit < circuits && steps < most_filter_words; ++circuit) {
    for (Stage& stage : plan.circuit(circuit, options.repeat).stages) {
      for (const Operation& operation : operations_of(stage.forward))
        steps += operation.channel ? operation.channel->size() : 1;
    }
  }
  filter_.resize(std::min(std::bit_ceil(2 * steps + 1), most_filter_words));
  memory.hold(memory.held() + filter_.size() * sizeof(Word) + circuits * sizeof(before_[0]));

  before_.resize(circuits);
  last_ = table_of_state();
  for (std::size_t circuit = circuits; circuit-- > 0;) {
    if (circuit + 1 < circuits && *before_[circuit + 1] == last_) {
      before_[circuit] = before_[circuit + 1];
    } else {
      memory.hold(memory.held() + last_.size() * sizeof(Word) + 2 * sizeof(Table));
      before_[circuit] = std::make_shared<const Table>(last_);
    }
    walk(circuit, last_);
    for (Stage& stage : plan.circuit(circuit, options.repeat).stages) {
      for (const Operation& operation : operations_of(stage.forward)) note_steps(operation);
    }
  }
  shorten_filter();
}

// A qubit's stabilizer is the axis that it is nearest to. Its tilt counts as a gate.
Syndromes::Table Syndromes::table_of_state() {
  Table table(2 * plan_.numbering.size());
  for (Qubit number = 0; number < plan_.numbering.size(); ++number) {
    const BlochVector bloch = options_.state[plan_.numbering.qubit(number)];
    const std::array<double, 4> sizes{0, std::abs(bloch.x), std::abs(bloch.z), std::abs(bloch.y)};
    const auto axis = static_cast<unsigned>(std::ranges::max_element(sizes) - sizes.begin());
    const Word flip = random_word(2 * Word{number});
    table[2 * number] = axis == 1 ? 0 : flip;
    table[2 * number + 1] = axis == 2 ? 0 : (axis == 0 ? random_word(2 * Word{number} + 1) : flip);
    for (unsigned pauli = 1; pauli < 4; ++pauli) {
      if (pauli != axis) note({flip, sizes[pauli]});
    }
  }
  return table;
}

void Syndromes::walk(std::size_t circuit, Table& table) {
  Word seed = random_word(circuit);
  std::vector<Word> images;
  for (Stage& stage : std::views::reverse(plan_.circuit(circuit, options_.repeat).stages)) {
    for (Segment& segment : std::views::reverse(stage.forward)) {
      images.clear();
      for (const BitImage& changed : segment.clifford) images.push_back(syndrome_in(table, changed.image));
      for (std::size_t i = 0; i < images.size(); ++i) table[segment.clifford[i].bit] = images[i];

      for (Operation& operation : std::views::reverse(segment.operations)) {
        if (operation.is_pauli_noise()) continue;
        std::ranges::transform(operation.strings(), operation.syndromes.begin(),
                               [&](const PackedPauli& string) { return syndrome_in(table, string); });
        if (operation.varying_angle != 0) operation.push = random_push(operation, seed++);
        if (Turn{operation.cos, operation.sin}.is_near_quarter())
          operation.generator.for_each_set_bit([&](Bit bit) { table[bit ^ 1] ^= operation.syndromes[0]; });
      }
    }
  }
}

void Syndromes::label(std::size_t circuit) {
  if (std::exchange(labelled_, circuit) == circuit) return;
  Table table = *before_[circuit];
  walk(circuit, table);
  for (Stage& stage : plan_.circuit(circuit, options_.repeat).stages) {
    auto back = operations_of(stage.back);
    auto undoing = back.begin();
    for (const Segment& segment : std::views::reverse(stage.forward)) {
      for (auto done = segment.operations.rbegin(); done != segment.operations.rend() && undoing != back.end();
           ++done) {
        undoing->syndromes = done->syndromes;
        undoing->push = -done->push;
        ++undoing;
      }
    }
  }
}

void Syndromes::note_steps(const Operation& operation) {
  if (!operation.channel) return note({operation.syndromes[0], lesser_of(operation)});
  const ChannelPart& part = *operation.channel;
  for (std::size_t step = 1; step < part.size() && !part.is_diagonal; ++step) {
    Step found;
    for_each_bit(step, [&](int probe) { found.syndrome ^= operation.syndromes[probe]; });
    for (std::size_t from = 0; from < part.size(); ++from)
      found.sine = std::max(found.sine, std::abs(part.values[from * part.size() + (from ^ step)]));
    note(found);
  }
}

void Syndromes::note(Step step) {
  if (step.syndrome == 0 || step.sine == 0) return;
  Word word = 0;
  Word bits = 0;
  Prospects{.last_word = filter_.size() - 1}.find_mark(step.syndrome, word, bits);
  marks_ += (bits & ~filter_[word]) != 0 ? 1 : 0;
  filter_[word] |= bits;
  Step& rival = strongest_[step.syndrome == strongest_[0].syndrome ? 0 : 1];
  if (step.sine > rival.sine) rival = step;
  if (strongest_[1].sine > strongest_[0].sine) std::swap(strongest_[0], strongest_[1]);
}

/// Repeats mostly have the same syndromes, and a short filter stays in the cache.
void Syndromes::shorten_filter() {
  std::size_t bits = 0;
  for (const Word word : filter_) bits += popcount(word);
  for (std::size_t half = filter_.size() / 2; half > 0 && bits <= filter_bits_per_word * half; half /= 2) {
    for (std::size_t word = 0; word < half; ++word) filter_[word] |= filter_[half + word];
    filter_.resize(half);
  }
}

// No gate changes the factors on other qubits, so only one with no expectation value makes a difference.
Word Syndromes::of(PauliStringView string) const {
  Word syndrome = 0;
  for (const auto [qubit, pauli] : string) {
    if (plan_.numbering.has(qubit)) {
      const std::size_t number = plan_.numbering.number_of(qubit);
      for_each_bit(static_cast<Word>(pauli), [&](int part) { syndrome ^= last_[2 * number + part]; });
      continue;
    }
    const auto [x, y, z] = options_.state[qubit];
    if ((pauli == Pauli::X ? x : (pauli == Pauli::Y ? y : z)) == 0) syndrome ^= random_word(~Word{qubit} - 1);
  }
  return syndrome;
}

Prospects Syndromes::prospects(const Word* filter) const {
  const auto [first, second] = strongest_;
  const double far = std::clamp(far_per_two_sines * first.sine * second.sine, least_prospect, most_far);
  const double room =
      most_marks_per_qubit * static_cast<double>(plan_.numbering.size()) / static_cast<double>(marks_ + 1);
  const double near = std::min(near_per_sine * first.sine, 1.0) * std::min(room, 1.0);
  return {std::max(near, far), far, filter, filter_.size() - 1};
}

}  // namespace coset::detail
