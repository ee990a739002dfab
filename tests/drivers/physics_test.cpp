// Noise, states, measurements, overlaps, limits and gradients through `coset run`, against closed forms.
#include <coset/io/result_file.hpp>

#include <cmath>
#include <string>
#include <utility>

#include "command_fixture.hpp"

namespace coset::test {
namespace {

using std::cos;
using std::sin;

struct Noisy : Command {
  void write_rules(const std::string& rules) const { folder.write("n.json", R"({"rules": [)" + rules + "]}"); }

  double noisy_value(const std::string& observable, Words flags = {}) const {
    flags.insert(flags.end(), {"--noise", "n.json"});
    return value(observable, flags);
  }
};

/// A rule with these members, whose channel flips a qubit with probability 0.1.
std::string flip_rule(const std::string& members) {
  return '{' + members + R"(, "channel": {"type": "pauli", "qubits": 1, "probabilities": {"X0": 0.1}}})";
}

TEST_CASE_FIXTURE(Noisy, "each type of channel does what its page says") {
  struct Case {
    std::string channel;
    std::string state;
    std::string observable;
    double value;
  };
  write_circuit("gate idle a, b { }\nidle q[0], q[1];");
  for (const auto& [channel, state, observable, expected] : std::vector<Case>{
           {R"("depolarizing", "qubits": 1, "p": 0.1)", "0+", "Z0 X1", 0.81},
           {R"("depolarizing", "qubits": 2, "p": 0.1)", "0+", "Z0 X1", 0.9},
           {R"("dephasing", "p": 0.1)", "0+", "10 Z0 + X1", 10.8},
           {R"("pauli", "qubits": 2, "probabilities": {"X0": 0.1, "Y0 X1": 0.2})", "00", "10 Z0 + Z1", 4.6},
           {R"("pauli_lindblad", "qubits": 2, "rates": {"X0": 0.1, "Z0 Y1": 0.2})", "00", "10 Z0 + Z1",
            (10 * std::exp(-0.2)) + std::exp(-0.4)},
           {R"("amplitude_damping", "gamma": 0.36)", "1+", "10 Z0 + X1", -2},
           {R"("amplitude_damping", "gamma": 0.4, "excited_population": 0.25)", "00", "Z0", 0.8},
           {R"("unitary", "matrix": [[1, 0], [0, [0, 1]]])", "+r", "10 Y0 + X1", 9},
           {R"("unitary", "matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])", "10", "Z1", -1},
           {R"("kraus", "matrices": [[[1, 0], [0, 0.8]], [[0, 0.6], [0, 0]]])", "1+", "10 Z0 + X1", -2},
           {R"("transfer_matrix", "matrix": [[1, 0, 0, 0], [0, 0.8, 0, 0], [0, 0, 0.8, 0], [0.36, 0, 0, 0.64]])", "1+",
            "10 Z0 + X1", -2},
       }) {
    CAPTURE(channel);
    write_rules(R"({"channel": {"type": )" + channel + "}}");
    CHECK(noisy_value(observable, {"--state", state}) == near(expected));
  }
}

TEST_CASE_FIXTURE(Noisy, "a rule picks its gates, and places its channel") {
  write_circuit("z q[0]; cz q[0], q[1]; cz q[1], q[0];");
  for (const auto& [members, expected] : std::vector<std::pair<std::string, double>>{
           {R"("before": false)", 5.12 + 0.64},
           {R"("gates": ["z"])", 8 + 1},
           {R"("gate_qubits": 2)", 6.4 + 0.64},
           {R"("on": [1, 0])", 8 + 0.8},
           {R"("gates": ["z"], "targets": [1])", 10 + 0.8},
       }) {
    CAPTURE(members);
    write_rules(flip_rule(members));
    CHECK(noisy_value("10 Z0 + Z1") == near(expected));
  }

  write_circuit("creg c[1]; measure q[0] -> c[0]; if (c == 1) x q[1];");
  write_rules(flip_rule(R"("gates": ["measure"], "before": true)"));
  CHECK(noisy_value("Z1") == near(0.8));
  write_rules(flip_rule(R"("gates": ["measure"])"));
  CHECK(noisy_value("Z1") == near(1));
}

TEST_CASE_FIXTURE(Noisy, "a rule finds its gate under any name") {
  for (const auto& [name, statements] : std::vector<std::pair<std::string, std::string>>{
           {"cx", "cx q[0], q[1]; CX q[0], q[1];"},
           {"CX", "cx q[0], q[1]; ctrl @ x q[0], q[1];"},
           {"cnot", "cnot q[0], q[1]; inv @ cx q[0], q[1];"},
           {"u3", "U(0, 1, 2) q[0]; u(0, 1, 2) q[0];"},
           {"phase", "p(1) q[0]; u1(1) q[0];"},
           {"cu1", "cp(1) q[0], q[1]; ctrl @ phase(1) q[0], q[1];"},
           {"S_DAG", "sdg q[0]; inv @ s q[0];"},
           {"rzz", "rzz(1) q[0], q[1]; inv @ rzz(1) q[0], q[1];"},
           {"g", "gate g a { z a; } gate g_140349903066384 a { s a; } g q[0]; g_140349903066384 q[0];"},
           {"g", "gate g _gate_q_0 { } gate g_7 _gate_q_0 { } g q[0]; g_7 q[0];"},
           {"g", "gate g a { } gate g_7 a { } g q[0]; g q[0]; g_7 q[0];"},
           {"u", "gate u a { } u q[0]; u q[0]; u3(0, 1, 2) q[0];"},
       }) {
    CAPTURE(statements);
    folder.write("c.qasm", "OPENQASM 3; qubit[2] q; " + statements);
    write_rules(flip_rule(R"("gates": [")" + name + "\"]"));
    CHECK(noisy_value("Z0") == near(0.64));
  }

  // A model that tells two names apart is taken at its word.
  write_circuit("p(1) q[0]; u1(1) q[1];");
  write_rules(flip_rule(R"("gates": ["p"])") + ',' + flip_rule(R"("gates": ["u1"])"));
  CHECK(noisy_value("10 Z0 + Z1") == near(8.8));
}

TEST_CASE_FIXTURE(Noisy, "a rule that matches no gate is refused beside a gate that it may be meant for") {
  const std::string for_cz = flip_rule(R"("gates": ["cz"], "on": [0, 1])");
  const std::string for_x = flip_rule(R"("gates": ["x"])");
  struct Case {
    std::string statements;
    std::string rules;
    std::string cause;
  };
  const std::string for_both = for_x + ',' + for_cz;
  for (const auto& [statements, rules, cause] : std::vector<Case>{
           {"x q[0];", for_cz, "rule 1 matches no gate, and no rule is for 'x' on [0]"},
           {"reset q[0];", for_cz, "rule 1 matches no gate, nor does any other; the circuit has reset."},
           {"x q[0]; cx q[0], q[1];", for_both, "rule 2 matches no gate, and no rule is for 'cx' on [0, 1]"},
           {"x q[0]; cz q[1], q[0];", for_both, "rule 2 matches no gate, and no rule is for 'cz' on [1, 0]"},
           {"y q[0]; cz q[0], q[1];", for_both, "rule 1 matches no gate, and no rule is for 'y' on [0]"},
       }) {
    write_circuit(statements);
    write_rules(rules);
    check_refused(run("Z0", {"--noise", "n.json"}), 1, cause);
  }

  // The refusal offers this rule.
  const std::string exact = R"({"gates": ["y"], "channel": {"type": "dephasing", "p": 0}})";
  CHECK(run("Z0", {"--noise", "n.json"}).err.find(exact) != std::string::npos);
  write_rules(for_x + ',' + for_cz + ',' + exact);
  CHECK(Json::parse(run("Z0", {"--noise", "n.json", "--json"}).out).at("value").get<double>() == near(-0.8));

  write_circuit("gate g a { x a; } g q[0];");
  folder.write("n.json", R"({"opaque": {"g": {"type": "dephasing", "p": 0.1}}})");
  check_refused(run("Z0", {"--noise", "n.json"}), 1, "no opaque gate 'g', but applies another of that name");
}

TEST_CASE_FIXTURE(Noisy, "a rule that the circuit has no use for draws a warning, and only such a rule") {
  write_circuit("creg c[2]; gate outer a { z a; } gate whole a { s a; } outer q[0]; whole q[0]; rz(1) q[1];");
  write_rules(flip_rule(R"("gates": ["z"])") + ',' + flip_rule(R"("gates": ["z"], "on": [1])") + ',' +
              flip_rule(R"("gates": ["whole"])") + ',' + flip_rule(R"("gates": ["s"])") + ',' +
              flip_rule(R"("gates": ["measure"])"));
  const Outcome outcome = run("Z0", {"--noise", "n.json", "--json"});
  CHECK(Json::parse(outcome.out).at("value").get<double>() == near(0.64));
  CHECK(outcome.err ==
        "coset: warning: n.json: rule 2 matches no gate\ncoset: warning: n.json: rule 4 matches no gate\n"
        "coset: warning: n.json: rule 5 matches no gate\n");

  write_rules(flip_rule(R"("gates": ["xc"])"));
  check_refused(run("Z0", {"--noise", "n.json"}), 1, "n.json: rule 1: gate 'xc' is not defined");
  check_refused(run("Z0", {"--noise", "absent.json"}), 1, "absent.json: cannot be read");
}

TEST_CASE_FIXTURE(Noisy, "an opaque gate is its matrix, and takes noise and conditions like any other") {
  const std::string gate = R"({"opaque": {"turn": {"type": "unitary", "matrix": [[0.8, -0.6], [0.6, 0.8]]}})";
  folder.write("n.json", gate + '}');
  CHECK(run("Z0", {"--noise", "n.json"}).err == "coset: warning: n.json: the circuit declares no opaque gate 'turn'\n");
  write_circuit("opaque turn a; creg c[1]; turn q[0]; if (c == 1) turn q[1];");
  CHECK(noisy_value("10 X0 + Z1") == near(10.6));
  CHECK(noisy_value("10 X0 + Z1", {"--dense-gates"}) == near(10.6));
  folder.write("n.json", gate + R"(, "rules": [)" + flip_rule(R"("gates": ["turn"])") + "]}");
  CHECK(noisy_value("10 X0 + Z0") == near(9.6 + (0.8 * 0.28)));
  folder.write("n.json", gate + R"(, "rules": [)" + flip_rule(R"("gates": ["turn"], "before": true)") + "]}");
  CHECK(noisy_value("X0") == near(0.8 * 0.96));
}

TEST_CASE_FIXTURE(Noisy, "a preparation is applied once, with its noise") {
  folder.write("p.qasm", "qreg q[2]; gate start a { rx(0.5) a; } start q[0];");
  CHECK(value("Z0", {"--prepare", "p.qasm", "--repeat", "3"}) == near(cos(1.4)));
  write_rules(flip_rule(R"("gates": ["start"])"));
  CHECK(noisy_value("Z0", {"--prepare", "p.qasm", "--repeat", "3"}) == near(0.8 * cos(1.4)));
  folder.write("p.qasm", "qreg q[3];");
  check_refused(run("Z0", {"--prepare", "p.qasm"}), 2, "--prepare has 3 qubits, but the circuit has 2 qubits");
}

TEST_CASE_FIXTURE(KickedIsing, "the example's noise model fits its circuit") {
  // In one step Z62 meets its own kick, the two rules for that, and the noise of its three couplings.
  const double expected = std::pow(0.99, 3) * ((0.98 * 0.999 * std::sqrt(0.5)) + 0.02);
  CHECK(value("Z62", {"--noise", example_file("kicked_ising/noise.json")}) == near(expected));
}

TEST_CASE_FIXTURE(Command, "a state is labels or a file of Bloch vectors, and never a guess") {
  CHECK(value("10 X0 + Y1", {"--state", "-r"}) == near(-9));
  CHECK(value("10 X0 + Y1", {"--state", "+l"}) == near(9));
  CHECK(value("10 X0 + X1", {"--state", "--"}) == near(-11));
  CHECK(value("10 X0 + X1", {"--state", "++"}) == near(11));
  folder.write("s.txt", "0 0.6 0.8\n0.1 0.2 0.3\n");
  CHECK(value("Z0 Y1", {"--state", "s.txt"}) == near(0.2 * ((0.8 * cos(0.3)) + (0.6 * sin(0.3)))));
  folder.write("rl", "0 0 1\n");
  check_refused(run("Z0", {"--state", "rl"}), 2, "is both a file and a list of labels");
  check_refused(run("Z0", {"--state", "./rl"}), 2, "--state has 1 qubit, but the circuit has 2 qubits");
}

TEST_CASE_FIXTURE(Command, "the Schrodinger direction goes forwards") {
  write_circuit("h q[0]; rz(0.3) q[0];");
  CHECK(value("Z0", {"--state", "r0", "--direction", "schrodinger"}) == near(sin(0.3)));
  CHECK(value("Z0", {"--state", "r0", "--direction", "heisenberg"}) == near(0));
}

TEST_CASE_FIXTURE(Command, "a dense gate is truncated once") {
  write_circuit("gate g a { ry(0.2) a; rx(0.4) a; rx(-0.4) a; rz(0.1) a; } g q[0];");
  CHECK(value("Z0", {"--cutoff", "0.5"}) == near(cos(0.4) * cos(0.4) * cos(0.2)));
  CHECK(value("Z0", {"--cutoff", "0.5", "--dense-gates"}) == near(cos(0.2)));
}

TEST_CASE_FIXTURE(Command, "several observables each get the report of a run of their own") {
  const Words flags = {"--observable", "-Y0", "--observable", "2 Z1", "--repeat", "2", "--overlap", "Y0"};
  const Json printed = report("Z0", flags);
  CHECK_FALSE(printed.contains("value"));
  const Json& all = printed.at("observables");
  REQUIRE(all.size() == 3);
  CHECK(all[1].at("observable") == "-Y0");
  check_near({all[0].at("value"), all[1].at("value"), all[2].at("value")}, {cos(0.6), sin(0.6), 2});
  check_near(all[1].at("steps").at(0).at("overlaps"), {-cos(0.3)});
  CHECK(contains(run("Z0", flags).out, "\nobservable '2 Z1' of 1 term; "));
  check_near(report("Z0", {"--observable", "Y0", "--gradient"}).at("observables").at(1).at("gradient"), {-cos(0.3)});
}

TEST_CASE_FIXTURE(Command, "overlaps are in the JSON, the table and the result file") {
  folder.write("o.txt", "Z0\n2 Y0\nX1\n");
  const Json printed = report("Z0", {"--repeat", "2", "--overlap", "o.txt", "--output", "r.h5"});
  CHECK(printed.at("overlap_strings") == Json{"Z0", "Y0", "X1"});
  CHECK(printed.at("overlaps") == printed.at("steps").at(1).at("overlaps"));
  const SavedResult saved = read_result(folder / "r.h5");
  CHECK(saved.settings.overlap_strings == PauliSum{{"Z0", 1}, {"Y0", 2}, {"X1", 1}});
  for (int step = 0; step < 2; ++step) {
    const double angle = 0.3 * (step + 1);
    check_near(printed.at("steps").at(step).at("overlaps"), {cos(angle), 2 * sin(angle), 0});
    check_near(saved.extras.overlaps.at(step), {cos(angle), 2 * sin(angle), 0});
  }
  CHECK(contains(run("Z0", {"--overlap", "o.txt", "--no-uncertainty"}).out,
                 "step               Z0             2 Y0               X1\n"
                 "   1   0.955336489126   0.591040413323   0.000000000000\n"));
}

TEST_CASE_FIXTURE(Command, "--max-terms keeps the largest terms, at its interval") {
  CHECK(value("3 Z1 + Z0", {"--max-terms", "1"}) == 3);
  write_circuit("rx(0.3) q[0]; rx(0.3) q[0];");
  CHECK(value("Z0", {"--max-terms", "1"}) == near(cos(0.6)));
  CHECK(value("Z0", {"--max-terms", "1", "--max-terms-interval", "1"}) == near(cos(0.3) * cos(0.3)));
}

TEST_CASE_FIXTURE(KickedIsing, "--max-memory raises the cutoff, says so, and finishes") {
  const Words flags = {"--repeat", "5", "--max-memory", "32M"};
  Words json_flags = flags;
  json_flags.emplace_back("--json");
  const Outcome outcome = run("Z62", json_flags);
  REQUIRE(outcome.status == 0);
  const Json printed = Json::parse(outcome.out);
  CHECK(printed.at("peak_bytes").get<double>() <= 32 << 20U);
  CHECK(printed.at("cutoff").get<double>() > 1e-12);
  std::size_t step = 1;
  while (printed.at("steps").at(step - 1).at("cutoff") == 1e-12) ++step;
  CHECK(step > 1);
  CHECK(contains(outcome.err, "To stay within 32.0 MiB, the cutoff was raised from 1e-12 to "));
  CHECK(contains(outcome.err, " in step " + std::to_string(step)));
  CHECK(contains(run("Z62", flags).out, "the cutoff was raised"));
  CHECK_FALSE(contains(run("Z62", {"--max-memory", "32M"}).out, "raised"));
}

TEST_CASE_FIXTURE(Command, "a bound that says nothing is pointed out, with the norm that was kept") {
  // Each repeat drops the sine's share of Z0, so what is left of it is all of the norm that was kept.
  const Words deep = {"--cutoff", "0.3", "--repeat", "5"};
  CHECK(report("Z0 + 7", deep).at("norm_kept").get<double>() == near(std::pow(cos(0.3), 5)));
  const std::string table = run("Z0", deep).out;
  CHECK(contains(table, "Truncation kept 79.575% of the observable's norm"));
  CHECK(contains(table, "coset converge"));
  CHECK_FALSE(report("Z0", {"--cutoff", "0.3", "--repeat", "3"}).contains("norm_kept"));
}

TEST_CASE_FIXTURE(Command, "the gradient is in the JSON, the table and the result file") {
  folder.write("p.qasm", "qreg q[2]; rx(0.1) q[0];");
  write_circuit("gate g(t) a { h a; h a; rx(2 * t) a; } u3(0.4, 0, 0) q[1]; g(0.15) q[0];");
  const Words flags = {"--gradient", "--repeat", "2", "--prepare", "p.qasm"};
  const std::vector<double> expected = {-sin(0.7), -20 * sin(0.8), 0, 0, -2 * sin(0.7)};
  check_near(report("Z0 + 10 Z1", flags).at("gradient"), expected);

  Words saving = flags;
  saving.insert(saving.end(), {"--output", "r.h5"});
  const std::string table = run("Z0 + 10 Z1", saving).out;
  CHECK(contains(table, "     0  -0.644217687238   0.100000000000  rx on 0, of the preparation\n"));
  CHECK(contains(table, "     1 -14.347121817990   0.400000000000  u3 on 1, angle 1\n"));
  CHECK(contains(table, "     4  -1.288435374475   0.300000000000  rx on 0, in 'g'\n"));
  const SavedResult saved = read_result(folder / "r.h5");
  check_near(saved.extras.gradient.value(), expected);
  CHECK(saved.settings.prepare == "p.qasm");
  CHECK(saved.sum.size() == 4);
}

TEST_CASE_FIXTURE(KickedIsing, "the table shows only the largest entries of a long gradient") {
  const std::string table = run("Z62", {"--gradient"}).out;
  CHECK(contains(table, "gradient by 271 angles, of norm 0.707106781187; these are the largest"));
  CHECK(contains(table, "    62  -0.707106781187   0.785398163397  rx on 62\n"));
}

TEST_CASE_FIXTURE(Command, "flags that cannot be combined are refused") {
  for (Words flags : std::vector<Words>{{"--dense-gates"},
                                        {"--max-terms", "5"},
                                        {"--max-memory", "1G"},
                                        {"--direction", "schrodinger"},
                                        {"--overlap", "Z0"}}) {
    flags.emplace_back("--gradient");
    check_refused(run("Z0", flags), 2, "--gradient cannot be combined with " + flags[0]);
  }
  check_refused(run("Z0", {"--observable", "Z1", "--output", "r.h5"}), 2, "more than one --observable");
  check_refused(run("Z0", {"--max-terms-interval", "2"}), 2, "--max-terms-interval needs --max-terms");
  folder.write("n.json", "{}");
  check_refused(run("Z0", {"--noise", "n.json", "--output", "n.json"}), 2, "would overwrite the input 'n.json'");
}

TEST_CASE_FIXTURE(Command, "--reorder changes what is truncated, and every report says so") {
  // As written, Z0 Z1 meets RY and RX on qubit 1 first. In layers, it meets RX on qubit 0 between them.
  write_circuit("rx(0.9) q[0];\nrx(0.5) q[1];\nry(0.7) q[1];\n");
  const Words flags = {"--cutoff", "0.4", "--reorder", "--json", "--output", "r.h5"};
  const Outcome outcome = run("Z0 Z1", flags);
  const Json printed = Json::parse(outcome.out);
  const Json as_written = report("Z0 Z1", {"--cutoff", "0.4"});
  CHECK(printed.at("dropped_l1") != as_written.at("dropped_l1"));
  CHECK(printed.at("reorder") == true);
  CHECK_FALSE(as_written.contains("reorder"));
  CHECK(contains(outcome.err, "The gates were reordered"));
  CHECK(contains(run("Z0", {"--reorder"}).out, "The gates were reordered"));
  CHECK(contains(run_coset(folder, {"inspect", "r.h5"}).out, "gates reordered"));
  CHECK(Json::parse(run_coset(folder, {"inspect", "r.h5", "--json"}).out).at("settings").at("reorder") == true);
  subcommand = "converge";
  CHECK(contains(run("Z0", {"--reorder"}).out, "The gates were reordered"));
  CHECK(Json::parse(run("Z0", {"--reorder", "--json"}).out).at("reorder") == true);
}

}  // namespace
}  // namespace coset::test
