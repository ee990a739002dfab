#pragma once

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "command.hpp"

namespace coset::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-12); }
inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// A folder in which c.qasm turns qubit 0 of two.
struct Command {
  Command() { write_circuit("rx(0.3) q[0];\n"); }

  void write_circuit(const std::string& statements) const {
    folder.write("c.qasm", "OPENQASM 2.0;\ninclude \"qelib1.inc\";\nqreg q[2];\n" + statements);
  }

  Outcome run(const std::string& observable, const Words& flags = {}, const std::string& setup = ":") const {
    Words words = {subcommand, circuit, "--observable", observable};
    words.insert(words.end(), flags.begin(), flags.end());
    return run_coset(folder, words, setup);
  }

  /// The JSON of a run that succeeds, and has no more to say than what its bound leaves out.
  Json report(const std::string& observable, Words flags = {}) const {
    flags.emplace_back("--json");
    const Outcome outcome = run(observable, flags);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    Json printed = Json::parse(outcome.out);
    CHECK((outcome.err.empty() || (printed.contains("norm_kept") && outcome.err.starts_with("coset: Dropped L1")) ||
           (printed.contains("ended_by") && outcome.err.starts_with("coset: No cutoff"))));
    return printed;
  }

  double value(const std::string& observable, const Words& flags = {}) const {
    return report(observable, flags).at("value");
  }

  ScratchFolder folder;
  std::string subcommand = "run";
  std::string circuit = "c.qasm";
};

/// The same for the kicked Ising example, whose sum grows.
struct KickedIsing : Command {
  KickedIsing() { circuit = example_file("kicked_ising/step.qasm"); }
};

inline void check_refused(const Outcome& outcome, int status, const std::string& message) {
  CAPTURE(outcome.err);
  CAPTURE(message);
  CHECK(outcome.status == status);
  CHECK(outcome.out == "");
  CHECK(contains(outcome.err, message));
}

inline void check_near(const std::vector<double>& found, const std::vector<double>& expected) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(found[i] == near(expected[i]));
}

}  // namespace coset::test
