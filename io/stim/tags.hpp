#pragma once

#include <coset/io/stim/instructions.hpp>

#include <string_view>
#include <vector>

namespace coset::detail::stim {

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
