// The members of Circuit for named parameters.

#include <coset/core/wording.hpp>
#include <coset/simulation/circuit.hpp>
#include <coset/simulation/model/gate_checks.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace coset {
namespace {

[[noreturn]] void refuse_parameter(std::string_view name, const std::string& cause) {
  throw std::invalid_argument("parameter '" + std::string(name) + "' " + cause);
}

std::vector<double> evaluate(std::string_view gate, std::span<const Expression> angles,
                             std::span<const double> parameters) {
  std::vector<double> values;
  for (const Expression& angle : angles) {
    if (angle.parameters() > parameters.size())
      detail::refuse_gate(gate, "uses a parameter that the circuit does not have");
    values.push_back(angle.evaluate(parameters));
  }
  return values;
}

}  // namespace

Expression Circuit::add_parameter(std::string_view name, double value) {
  if (parameter_by_name_.contains(name)) refuse_parameter(name, "is already defined");
  if (!std::isfinite(value)) refuse_parameter(name, "must be a finite number");
  parameter_by_name_.emplace(name, parameters_.size());
  parameters_.push_back({std::string(name), value});
  parameter_values_.push_back(value);
  parameter_users_.emplace_back();
  return Expression::parameter(parameters_.size() - 1);
}

Circuit& Circuit::set_parameter(std::string_view name, double value) {
  const auto found = parameter_by_name_.find(name);
  if (found == parameter_by_name_.end()) refuse_parameter(name, "is not defined");
  if (!std::isfinite(value)) refuse_parameter(name, "must be a finite number");
  const std::size_t position = found->second;
  std::vector<double> values = parameter_values_;
  values[position] = value;

  std::vector<std::pair<std::size_t, double>> changes;
  for (const std::size_t user : parameter_users_[position]) {
    const auto& [gate, formulas] = formulas_[user];
    const std::string_view gate_name = (*this)[gate].name;
    const std::vector<double> angles = evaluate(gate_name, formulas, values);
    check_angles(gate_name, gates_[gate].meaning, angles);
    for (std::size_t i = 0; i < angles.size(); ++i) {
      changes.emplace_back(gates_[gate].angles_end - angles.size() + i, angles[i]);
    }
  }
  for (const auto& [at, angle] : changes) angles_[at] = angle;
  parameters_[position].value = parameter_values_[position] = value;
  return *this;
}

Circuit& Circuit::set_parameters(std::span<const double> values) {
  if (values.size() != parameters_.size()) {
    throw std::invalid_argument("the circuit has " + detail::counted(parameters_.size(), "parameter") + ", but got " +
                                detail::counted(values.size(), "value"));
  }
  for (std::size_t position = 0; position < values.size(); ++position) {
    if (!std::isfinite(values[position])) refuse_parameter(parameters_[position].name, "must be a finite number");
  }
  std::vector<double> all_angles = angles_;
  for (const auto& [gate, formulas] : formulas_) {
    const std::string_view gate_name = (*this)[gate].name;
    const std::vector<double> angles = evaluate(gate_name, formulas, values);
    check_angles(gate_name, gates_[gate].meaning, angles);
    std::ranges::copy(angles, all_angles.data() + gates_[gate].angles_end - angles.size());
  }
  angles_ = std::move(all_angles);
  for (std::size_t position = 0; position < values.size(); ++position) {
    parameters_[position].value = parameter_values_[position] = values[position];
  }
  return *this;
}

Circuit& Circuit::add_with_formulas(std::string_view name, const std::vector<Qubit>& qubits,
                                    const std::vector<Expression>& angles) {
  add(name, qubits, evaluate(name, angles, parameter_values_));
  keep_formulas(angles);
  return *this;
}

Circuit& Circuit::rotate(const PauliString& axis, const Expression& angle) {
  rotate(axis, evaluate(detail::rotation_name, {&angle, 1}, parameter_values_)[0]);
  keep_formulas({angle});
  return *this;
}

void Circuit::keep_formulas(const std::vector<Expression>& angles) {
  for (const Expression& angle : angles) {
    for (const std::size_t position : angle.used_parameters()) parameter_users_[position].push_back(formulas_.size());
  }
  formulas_.push_back({size() - 1, angles});
}

}  // namespace coset
