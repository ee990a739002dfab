#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace coset::perf {

enum class Backend : std::uint8_t { serial, openmp, cuda };

/// The name on the command line.
std::string to_string(Backend backend);

/// The back ends of this build, fastest first.
std::vector<Backend> built_backends();

/// Throws std::invalid_argument unless a back end of this name was built.
Backend backend_named(const std::string& name);

/// The host threads that work on `backend` may use. Kokkos must be running.
int host_threads(Backend backend);

/// Calls `body` while Kokkos runs with `threads` host threads, or with its own choice if that is 0.
void run_with_kokkos(int threads, const std::function<void()>& body);

}  // namespace coset::perf
