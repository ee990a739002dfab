// Picks the instruction set for a host kernel at run time.
#pragma once

#include <coset/simulation/store/host/loops/loops.hpp>

namespace coset::detail {

#ifdef __x86_64__

template <class Kernel>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(Kernel&& kernel) {
  kernel();
}

template <class Coefficient, class Kernel>
void run_host_kernel(InstructionSet instructions, int key_words, Kernel&& kernel) {
  if (instructions != InstructionSet::baseline) {
    with_row_format<Coefficient>(
        key_words, [&](auto format) { run_with_avx2([&]() __attribute__((always_inline)) { kernel(format); }); });
  } else {
    kernel(RowFormat<Coefficient, 0>(key_words));
  }
}

#else

template <class Coefficient, class Kernel>
void run_host_kernel(InstructionSet /*instructions*/, int key_words, Kernel&& kernel) {
  with_row_format<Coefficient>(key_words, kernel);
}

#endif

/// Calls `kernel(format)`, compiled for this shape of row and for AVX2 if `instructions` include it. Functions that it
/// calls are compiled that way too if they can be inlined.
template <class Kernel>
void run_host_kernel(InstructionSet instructions, RowShape shape, Kernel&& kernel) {
  with_coefficient(shape, [&]<class Coefficient>(Coefficient) {
    run_host_kernel<Coefficient>(instructions, shape.key_words(), kernel);
  });
}

/// The same for a kernel that is alike for all shapes.
template <class Kernel>
void run_host_kernel([[maybe_unused]] InstructionSet instructions, Kernel&& kernel) {
#ifdef __x86_64__
  if (instructions != InstructionSet::baseline) return run_with_avx2(kernel);
#endif
  kernel();
}

}  // namespace coset::detail
