#pragma once

#include <coset/simulation/circuit.hpp>
#include <coset/simulation/compile/lowering.hpp>
#include <coset/simulation/model/gate_list.hpp>

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

namespace coset::detail {

/// The positions of the measurements that are final if nothing follows the circuit. See Circuit::measure_unless_final.
std::set<std::size_t> final_measurements(const Circuit& circuit);

/// Lowers resets, measurements and conditions. A bit that is read after it is measured lives on a hidden qubit, and a
/// conditioned gate is controlled by it. No term acts on a hidden qubit before the first gate or after the last.
///
/// A parity has one hidden qubit, to which each of its measurements adds its outcome.
///
/// Hidden qubits stay diagonal, so the phase of a controlled gate does not matter.
class ClassicalBits {
 public:
  ClassicalBits(const Circuit& circuit, QubitNumbering& numbering, GateList& out);

  /// Call this before gate `position` of the circuit is lowered.
  void begin_gate(std::size_t position);

  /// These two append to `body`, which is either the list given to the constructor or the body of a conditioned gate.
  static void reset(GateList& body, Qubit qubit);
  void measure(GateList& body, Qubit qubit);

  /// Appends `body`, under the condition of the present gate.
  void append_conditioned(const GateList& body);

 private:
  struct Control {
    Qubit qubit;
    bool value;
  };

  /// The value of a parity from one reading of it until one of its bits is measured again.
  struct Parity {
    std::size_t bit;
    std::size_t last_reader;
    std::vector<std::size_t> held_bits = {};  // measured under a condition, so they need their own hidden qubits
    std::optional<Qubit> holder = {};
  };

  void find_readers();
  Qubit holder_of(Parity& parity);
  void complete(Parity& parity);
  void release(std::size_t bit);
  Qubit scratch(std::size_t index);
  void discard(Qubit qubit);
  void rotate_if(std::span<const Control> controls, std::span<const PauliFactor> axis, const Angle& angle);
  void apply_if(Control control, const GateList& body, const LoweredGate& gate);
  void apply_channel_if(Control control, const GateList& body, const LoweredGate& gate);

  const Circuit& circuit_;
  QubitNumbering& numbering_;
  GateList& out_;
  std::unordered_map<std::size_t, std::size_t> last_reader_;  // by bit
  std::unordered_map<std::size_t, Qubit> holders_;            // by bit
  std::vector<Qubit> scratch_;
  std::deque<Parity> parities_;
  // By a gate's position, these list the parities that it adds its outcome to, and those that it is the first to read.
  std::map<std::size_t, std::vector<Parity*>> fed_by_;
  std::map<std::size_t, std::vector<Parity*>> first_read_by_;

  // The rest describes the present gate.
  std::size_t position_ = 0;
  std::vector<Control> controls_;
  bool never_acts_ = false;
  bool overwrites_bit_ = false;
};

}  // namespace coset::detail
