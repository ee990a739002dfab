// Picks the instruction set for a host kernel at run time.
#pragma once

#include <coset/simulation/engine/row.hpp>

namespace coset::detail {

#if defined(__x86_64__) && !defined(__AVX2__)

template <class Kernel>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(Kernel&& kernel) {
  kernel();
}

template <class Coefficient, class Kernel>
void run_host_kernel(int key_words, Kernel&& kernel) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    with_row_format<Coefficient>(
        key_words, [&](auto format) { run_with_avx2([&]() __attribute__((always_inline)) { kernel(format); }); });
  } else {
    kernel(RowFormat<Coefficient, 0>(key_words));
  }
}

#else

template <class Coefficient, class Kernel>
void run_host_kernel(int key_words, Kernel&& kernel) {
  with_row_format<Coefficient>(key_words, kernel);
}

#endif

/// Calls `kernel(format)`, compiled for this shape of row and for AVX2 where the processor has it. Functions that it
/// calls are compiled that way too if they can be inlined.
template <class Kernel>
void run_host_kernel(RowShape shape, Kernel&& kernel) {
  with_coefficient(shape,
                   [&]<class Coefficient>(Coefficient) { run_host_kernel<Coefficient>(shape.key_words(), kernel); });
}

}  // namespace coset::detail
