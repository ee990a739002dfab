// How a Circuit refuses a gate. Each check throws std::invalid_argument with the gate's name.
#pragma once

#include <coset/simulation/pauli_string.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace coset::detail {

// GateView::name has these for gates that are neither built in nor defined.
inline constexpr std::string_view rotation_name = "rotation";
inline constexpr std::string_view channel_name = "channel";
inline constexpr std::string_view measure_name = "measure";
inline constexpr std::string_view reset_name = "reset";

[[noreturn]] void refuse_gate(std::string_view gate, const std::string& cause);

void check_count(std::string_view gate, std::size_t wanted, std::size_t given, const std::string& noun);

/// Checks that the qubits differ, and lie under `width`.
void check_qubits(std::string_view gate, std::span<const Qubit> qubits, std::size_t width);

}  // namespace coset::detail
