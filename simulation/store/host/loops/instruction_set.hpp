#pragma once

#include <cstdint>

namespace coset::detail {

/// What the host back end has loops for. `avx512` stands for the subsets of Ice Lake and Zen 4.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The last that this processor has. It has those before it too.
InstructionSet best_instruction_set();

}  // namespace coset::detail
