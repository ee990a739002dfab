// Reads a noise model in JSON.
//
// Every function here throws std::invalid_argument for a value that is wrong, as Channel does. `within` puts the
// value's place in front of the cause.
#include <coset/core/wording.hpp>
#include <coset/io/noise/model_json.hpp>
#include <coset/io/noise_model.hpp>
#include <coset/io/pauli_sum_file.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>

#include <fmt/core.h>

#include <complex>
#include <limits>
#include <stdexcept>

namespace coset {
namespace detail {
namespace {

using Json = ModelJson;

[[noreturn]] void refuse(const std::string& cause) { throw std::invalid_argument(cause); }

[[noreturn]] void refuse(const std::string& wanted, const Json& given) {
  const std::string text = given.dump();
  refuse(fmt::format("expected {}, but found {}", wanted,
                     text.size() <= 60 ? text : std::string("an ") + given.type_name()));
}

template <class Read>
auto within(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    refuse(fmt::format("{}: {}", place, error.what()));
  }
}

void check_keys(const Json& object, Words known) {
  if (!object.is_object()) refuse("an object with keys from " + joined(known), object);
  for (const auto& item : object.items()) {
    if (is_among(item.key(), known)) continue;
    refuse(fmt::format("unknown key {}; the keys here are {}", in_quotes(item.key()), joined(known)));
  }
}

/// Reads the value of a key that must be there.
template <class Value>
Value member(const Json& object, const std::string& key, Value (*read)(const Json&)) {
  if (!object.contains(key)) refuse(fmt::format("the key {} is missing", in_quotes(key)));
  return within(in_quotes(key), [&] { return read(object.at(key)); });
}

template <class Value>
Value member_or_default(const Json& object, const std::string& key, Value (*read)(const Json&)) {
  return object.contains(key) ? member(object, key, read) : Value{};
}

/// An empty list is refused: for a rule's gates or qubits it would mean all of them.
template <class Value>
std::vector<Value> list_of(const Json& list, const std::string& noun, Value (*read)(const Json&)) {
  if (!list.is_array() || list.empty()) refuse("a list with at least one " + noun, list);
  std::vector<Value> values;
  for (const Json& item : list) {
    values.push_back(within(fmt::format("{} {}", noun, values.size() + 1), [&] { return read(item); }));
  }
  return values;
}

double read_number(const Json& value) {
  if (!value.is_number()) refuse("a number", value);
  return value.get<double>();
}

std::string read_text(const Json& value) {
  if (!value.is_string()) refuse("a name in double quotes", value);
  return value.get<std::string>();
}

bool read_switch(const Json& value) {
  if (!value.is_boolean()) refuse("true or false", value);
  return value.get<bool>();
}

/// Takes 2.0 as well as 2.
bool is_whole(const Json& value, double least) {
  if (!value.is_number()) return false;
  const auto number = value.get<double>();
  return number >= least && number < std::numeric_limits<Qubit>::max() && number == static_cast<Qubit>(number);
}

Qubit read_qubit(const Json& value) {
  if (!is_whole(value, 0)) refuse("the number of a qubit", value);
  return value.get<Qubit>();
}

std::size_t read_width(const Json& value) {
  if (!is_whole(value, 1)) refuse("how many qubits there are", value);
  return value.get<std::size_t>();
}

std::vector<Qubit> read_qubits(const Json& value) { return list_of(value, "entry", read_qubit); }

std::vector<std::string> read_names(const Json& value) {
  return value.is_string() ? std::vector{read_text(value)} : list_of(value, "name", read_text);
}

std::complex<double> read_entry(const Json& value) {
  if (value.is_number()) return read_number(value);
  if (!value.is_array() || value.size() != 2) refuse("a number or [real, imaginary]", value);
  return {read_number(value[0]), read_number(value[1])};
}

Channel::Matrix read_row(const Json& value) { return list_of(value, "column", read_entry); }

Channel::Matrix read_matrix(const Json& value) {
  const std::vector<Channel::Matrix> rows = list_of(value, "row", read_row);
  Channel::Matrix matrix;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].size() != rows.size()) {
      refuse(fmt::format("a matrix must be square, but this one has {}, and row {} has {}", counted(rows.size(), "row"),
                         row + 1, counted(rows[row].size(), "column")));
    }
    matrix.insert(matrix.end(), rows[row].begin(), rows[row].end());
  }
  return matrix;
}

std::vector<Channel::Matrix> read_matrices(const Json& value) { return list_of(value, "matrix", read_matrix); }

std::vector<double> read_real_matrix(const Json& value) {
  std::vector<double> matrix;
  for (const std::complex<double> entry : read_matrix(value)) {
    if (entry.imag() != 0) refuse("a transfer matrix must be real");
    matrix.push_back(entry.real());
  }
  return matrix;
}

PauliSum read_string(const std::string& text) {
  try {
    PauliSum sum = parse_pauli_sum(text);
    if (sum.size() != 1 || sum.coefficient(0) != 1) refuse("expected one Pauli string, such as 'X0 Z1'");
    return sum;
  } catch (const InputError& error) {
    // No flag says the order of a noise model's labels, so the reader's advice does not apply.
    const std::string cause = error.cause();
    if (cause.find(detail::spelling.option("qubit_order", "left")) == std::string::npos) refuse(cause);
    refuse(cause.substr(0, cause.find(';')) + "; give each operator its qubit, as in 'X0 Z1'");
  }
}

PauliSum read_weights(const Json& value) {
  if (!value.is_object()) refuse(R"(an object such as {"X0": 0.01, "Z0 Z1": 0.02})", value);
  PauliSum sum;
  for (const auto& item : value.items()) {
    within(in_quotes(item.key()), [&] { sum.add(read_string(item.key()).string(0), read_number(item.value())); });
  }
  return sum;
}

Channel read_channel(const Json& value) {
  if (!value.is_object()) refuse(R"(an object such as {"type": "dephasing", "p": 0.01})", value);
  const std::string type = member(value, "type", read_text);
  if (type == "depolarizing") {
    check_keys(value, {"type", "qubits", "p"});
    const std::size_t qubits = member(value, "qubits", read_width);
    return Channel::depolarizing(member(value, "p", read_number), qubits);
  }
  if (type == "dephasing") {
    check_keys(value, {"type", "p"});
    return Channel::dephasing(member(value, "p", read_number));
  }
  if (type == "pauli") {
    check_keys(value, {"type", "qubits", "probabilities"});
    const std::size_t qubits = member(value, "qubits", read_width);
    return Channel::pauli(qubits, member(value, "probabilities", read_weights));
  }
  if (type == "pauli_lindblad") {
    check_keys(value, {"type", "qubits", "rates"});
    const std::size_t qubits = member(value, "qubits", read_width);
    return Channel::pauli_lindblad(qubits, member(value, "rates", read_weights));
  }
  if (type == "amplitude_damping") {
    check_keys(value, {"type", "gamma", "excited_population"});
    const double gamma = member(value, "gamma", read_number);
    return Channel::amplitude_damping(gamma, member_or_default(value, "excited_population", read_number));
  }
  if (type == "unitary") {
    check_keys(value, {"type", "matrix"});
    return Channel::unitary(member(value, "matrix", read_matrix));
  }
  if (type == "kraus") {
    check_keys(value, {"type", "matrices"});
    return Channel::kraus(member(value, "matrices", read_matrices));
  }
  if (type == "transfer_matrix") {
    check_keys(value, {"type", "matrix"});
    return Channel::transfer_matrix(member(value, "matrix", read_real_matrix));
  }
  refuse(
      fmt::format("unknown type {}; the types are depolarizing, dephasing, pauli, pauli_lindblad, amplitude_damping, "
                  "unitary, kraus, transfer_matrix",
                  in_quotes(type)));
}

NoiseRule read_rule(const Json& value) {
  check_keys(value, {"channel", "gates", "gate_qubits", "on", "targets", "before"});
  return {.channel = member(value, "channel", read_channel),
          .gates = member_or_default(value, "gates", read_names),
          .gate_qubits = member_or_default(value, "gate_qubits", read_width),
          .on = member_or_default(value, "on", read_qubits),
          .targets = member_or_default(value, "targets", read_qubits),
          .before = member_or_default(value, "before", read_switch)};
}

NoiseModel read_model(const SourceText& source) {
  NoiseModel model{source.name()};
  const Json root = parse_model_json(source);
  try {
    check_keys(root, {"rules", "opaque"});
    if (const auto rules = root.find("rules"); rules != root.end() && *rules != Json::array()) {
      model.rules = list_of(*rules, "rule", read_rule);
    }
    if (!root.contains("opaque")) return model;
    const Json& gates = root.at("opaque");
    if (!gates.is_object()) refuse("'opaque' to be an object with a channel for each name", gates);
    for (const auto& gate : gates.items()) {
      model.opaque_gates.emplace(
          gate.key(), within("opaque gate " + in_quotes(gate.key()), [&] { return read_channel(gate.value()); }));
    }
  } catch (const std::invalid_argument& error) {
    throw InputError(source.name(), error.what());
  }
  return model;
}

}  // namespace
}  // namespace detail

NoiseModel read_noise_model(const std::filesystem::path& file) {
  return detail::read_model(detail::SourceText::load(file));
}

NoiseModel parse_noise_model(std::string_view text) {
  return detail::read_model(detail::SourceText("<text>", std::string(text)));
}

}  // namespace coset
