#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace coset::detail::stim {

/// One of Stim's instructions.
struct Instruction {
  enum class Kind : std::uint8_t {
    built_in,      ///< `detail` is its name in Circuit
    turns,         ///< `detail` lists its rotations by pi/2, as in "+X -Z"
    controlled,    ///< `detail` has the operators of the control and the target; a result may stand for a Z
    product_turn,  ///< `detail` is the sign of a rotation, which is by pi/2 unless a tag says otherwise
    pauli_noise,   ///< `detail` lists the errors, as in "X Y Z"; there is a probability for each
    depolarizing,
    correlated_error,  ///< `detail` is "else" if it acts only where the errors just before it have not
    heralded_noise,    ///< gives a result that says whether it has acted
    measure,           ///< `detail` has the operators
    measure_and_reset,
    reset,
    measure_product,
    pad,  ///< gives its targets as results
    detector,
    observable_part,
    ignored,
    repeat,
  };
  static constexpr std::size_t any_number = 255;

  std::string_view name;  ///< in lower case
  Kind kind;
  std::string_view detail = {};
  std::size_t qubits = 1;     ///< that it takes at a time; 0 if its targets are not plain qubits
  std::size_t arguments = 0;  ///< a result's one, the probability of a flip, may be left out

  bool has_results() const { return kind >= Kind::heralded_noise && kind <= Kind::pad && kind != Kind::reset; }
};

/// Finds an instruction by any of its names, in any letter case. Returns null if there is none.
const Instruction* find_instruction(std::string_view name);

/// What a line does. The angles are in radians, and take the place of its arguments.
struct TaggedInstruction {
  const Instruction* instruction;
  std::vector<double> angles = {};
};

/// Stim ignores tags, but simulators that extend it write other gates with them. This reads those of Tsim, such as
/// `S[T]` and `I[R_X(theta=0.3*pi)]`. A tag that is only a remark leaves the instruction as it is.
///
/// Throws std::invalid_argument for a tag that stands for any other operation.
TaggedInstruction with_tag(const Instruction& instruction, std::string_view tag);

}  // namespace coset::detail::stim
