// Picks the instruction set for a host kernel at run time.
#pragma once

#include <coset/simulation/engine/row.hpp>

namespace coset::detail {

#if defined(__x86_64__) && !defined(__AVX2__)

template <class Kernel>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(Kernel&& kernel) {
  kernel();
}

/// Calls `kernel(format)`, compiled for this key width and for AVX2 where the processor has it. Functions that it calls
/// are compiled that way too if they can be inlined.
template <class Kernel>
void run_host_kernel(int key_words, Kernel&& kernel) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    with_row_format<double>(
        key_words, [&](auto format) { run_with_avx2([&]() __attribute__((always_inline)) { kernel(format); }); });
  } else {
    kernel(RealRows(key_words));
  }
}

#else

template <class Kernel>
void run_host_kernel(int key_words, Kernel&& kernel) {
  with_row_format<double>(key_words, kernel);
}

#endif

}  // namespace coset::detail
