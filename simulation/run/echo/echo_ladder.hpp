// The part of `echo` that does not depend on the execution space: it decides which samples to take.
#pragma once

#include <coset/simulation/echo.hpp>
#include <coset/simulation/run/backend.hpp>

namespace coset::detail {

EchoResult run_echo(const Backend& backend, const Circuit& circuit, const PauliSum& observable,
                    const EchoOptions& options);

}  // namespace coset::detail
