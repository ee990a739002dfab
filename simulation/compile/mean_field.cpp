#include <coset/simulation/compile/mean_field.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace coset::detail {
namespace {

PackedPauli pauli_on(Qubit qubit, unsigned pauli) {
  return {{{qubit / 32, Word{pauli} << 2 * (qubit % 32)}}, pauli == 3 ? 1 : 0};
}

PackedPauli product_of(const PackedPauli& left, const PackedPauli& right) {
  PackedPauli product;
  product.assign_product(left, right);
  return product;
}

/// Whether `string` anticommutes with one Pauli on a qubit.
bool anticommutes_at(const PackedPauli& string, Qubit qubit, unsigned pauli) {
  const auto piece = std::ranges::find(string.pieces, qubit / 32, &PackedPauli::Piece::word);
  const unsigned own = piece == string.pieces.end() ? 0 : piece->bits >> 2 * (qubit % 32) & 3;
  return own != 0 && own != pauli;
}

/// The Hermitian operator that a matrix channel numbers `local`.
PackedPauli local_operator(const Operation& channel, unsigned local) {
  PackedPauli product{{}, popcount(y_slots(local))};
  for_each_bit(local, [&](int probe) { product = product_of(product, channel.probes[probe]); });
  return product;
}

/// A reach that is not 0 must not round to it.
float as_reach(double reach) {
  return reach == 0 ? 0 : std::clamp(static_cast<float>(reach), std::numeric_limits<float>::min(), 1.0F);
}

}  // namespace

MeanField::MeanField(const ProductState& state, const QubitNumbering& numbering) : qubits_(numbering.size()) {
  for (Qubit number = 0; number < numbering.size(); ++number) {
    const BlochVector bloch = state[numbering.qubit(number)];
    const std::array<double, 4> values{1, bloch.x, bloch.z, bloch.y};
    QubitField& field = qubits_[number];
    std::ranges::transform(values, field.values.begin(), [](double value) { return static_cast<float>(value); });
    for (const std::uint8_t pauli : {1, 3}) {
      if (std::abs(values[pauli]) > std::abs(values[field.axis])) field.axis = pauli;
    }
    field.reach = as_reach(std::hypot(values[field.axis % 3 + 1], values[(field.axis + 1) % 3 + 1]));
  }
}

double MeanField::value_of(const PackedPauli& pauli) const {
  double value = pauli.is_negated() ? -1 : 1;
  pauli.for_each_factor([&](Qubit qubit, unsigned factor) { value *= qubits_[qubit].values[factor]; });
  return value;
}

// A qubit's new axis is the Pauli whose image has the fewest factors off the old axes.
void MeanField::apply(const CliffordMap& clifford, MeteredVector<FieldChange>& changes) {
  std::vector<const BitImage*> images;
  for (const BitImage& changed : clifford) images.push_back(&changed);
  std::ranges::sort(images, {}, &BitImage::bit);
  const std::size_t first = changes.size();
  for (auto next = images.begin(); next != images.end();) {
    const Qubit qubit = (*next)->bit / 2;
    std::array<PackedPauli, 4> image{PackedPauli{}, pauli_on(qubit, 1), pauli_on(qubit, 2)};
    for (; next != images.end() && (*next)->bit / 2 == qubit; ++next) image[1 + (*next)->bit % 2] = (*next)->image;
    image[3] = product_of(image[1], image[2]);
    image[3].multiply_by_i(1);

    QubitField& field = changes.emplace_back(FieldChange{qubit, {}}).before;
    std::size_t fewest = std::numeric_limits<std::size_t>::max();
    for (const std::uint8_t pauli : {2, 1, 3}) {
      field.values[pauli] = static_cast<float>(value_of(image[pauli]));
      std::size_t off_axis = 0;
      double reach = 0;
      image[pauli].for_each_factor([&](Qubit other, unsigned factor) {
        off_axis += factor == qubits_[other].axis ? 0 : 1;
        reach += factor == qubits_[other].axis ? qubits_[other].reach : 1;
      });
      if (off_axis >= fewest) continue;
      fewest = off_axis;
      field.axis = pauli;
      field.reach = as_reach(reach);
    }
  }
  for (FieldChange& change : std::span(changes).subspan(first)) std::swap(qubits_[change.qubit], change.before);
}

void MeanField::apply(const Operation& operation, MeteredVector<FieldChange>& changes) {
  const auto first = static_cast<std::ptrdiff_t>(changes.size());
  for (const PackedPauli& string : operation.strings()) {
    string.for_each_factor([&](Qubit qubit, unsigned) { changes.push_back({qubit, qubits_[qubit]}); });
  }
  if (!operation.channel) return rotate(operation, std::span(changes).subspan(first));
  std::ranges::sort(changes.begin() + first, changes.end(), {}, &FieldChange::qubit);
  changes.erase(std::ranges::unique(changes.begin() + first, changes.end(), {}, &FieldChange::qubit).begin(),
                changes.end());
  apply_channel(operation, std::span(changes).subspan(first));
}

// Each qubit turns about its factor of the generator, with a sine that is multiplied by the values of the others.
void MeanField::rotate(const Operation& rotation, std::span<const FieldChange> changes) {
  double sin = rotation.generator.is_negated() ? -rotation.sin : rotation.sin;
  int zeros = 0;
  rotation.generator.for_each_factor([&](Qubit qubit, unsigned factor) {
    const double value = qubits_[qubit].values[factor];
    zeros += value == 0 ? 1 : 0;
    sin *= value == 0 ? 1 : value;
  });
  auto change = changes.begin();
  rotation.generator.for_each_factor([&](Qubit qubit, unsigned factor) {
    const std::array<float, 4>& before = (change++)->before.values;
    const double own = before[factor];
    const double felt = zeros > (own == 0 ? 1 : 0) ? 0 : sin / (own == 0 ? 1 : own);
    // The factor, `second` and `third` are X, Y and Z in cyclic order.
    const unsigned second = (factor + 1) % 3 + 1;
    const unsigned third = factor ^ second;
    qubits_[qubit].values[second] = static_cast<float>(rotation.cos * before[second] - felt * before[third]);
    qubits_[qubit].values[third] = static_cast<float>(rotation.cos * before[third] + felt * before[second]);
  });
  spread(rotation.generator, std::abs(rotation.sin));
}

void MeanField::apply_channel(const Operation& channel, std::span<FieldChange> changes) {
  const ChannelPart& part = *channel.channel;
  const auto size = static_cast<unsigned>(part.size());
  std::vector<PackedPauli> locals;
  for (unsigned local = 0; local < size && !part.is_diagonal; ++local) locals.push_back(local_operator(channel, local));

  for (FieldChange& change : changes) {
    for (unsigned pauli = 1; pauli < 4; ++pauli) {
      unsigned reading = 0;
      for (unsigned probe = 0; probe < channel.probes.size(); ++probe) {
        if (anticommutes_at(channel.probes[probe], change.qubit, pauli))
          reading |= 1U << (part.is_diagonal ? probe : probe ^ 1);
      }
      double value = part.is_diagonal ? part.values[reading] * change.before.values[pauli] : 0;
      for (unsigned to = 0; to < locals.size(); ++to) {
        const double entry = part.values[reading * size + to];
        if (entry == 0) continue;
        value += entry * value_of(product_of(locals[to], product_of(locals[reading], pauli_on(change.qubit, pauli))));
      }
      change.before.values[pauli] = static_cast<float>(std::clamp(value, -1.0, 1.0));
    }
  }
  for (FieldChange& change : changes) std::swap(qubits_[change.qubit], change.before);

  for (unsigned step = 1; step < locals.size(); ++step) {
    double strength = 0;
    for (unsigned from = 0; from < size; ++from)
      strength = std::max(strength, std::abs(part.values[from * size + (from ^ step)]));
    spread(locals[step], strength);
  }
}

void MeanField::spread(const PackedPauli& pauli, double strength) {
  int flipped = 0;
  pauli.for_each_factor([&](Qubit qubit, unsigned factor) { flipped += factor == qubits_[qubit].axis ? 0 : 1; });
  if (flipped == 0) return;
  const double share = flipped == 1 ? strength : std::pow(strength, 1.0 / flipped);
  pauli.for_each_factor([&](Qubit qubit, unsigned factor) {
    if (factor != qubits_[qubit].axis) qubits_[qubit].reach = as_reach(qubits_[qubit].reach + share);
  });
}

}  // namespace coset::detail
