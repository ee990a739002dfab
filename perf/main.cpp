// The command line of coset-perf.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "harness.hpp"
#include "report.hpp"

namespace coset::perf {
namespace {

struct Request {
  std::string suite;
  std::string backend;
  std::vector<std::string> cases;
  int threads = 0;
  bool quick = false;
  bool json = false;
};

void declare_options(CLI::App& app, Request& request) {
  std::vector<std::string> suites;
  std::string footer = "Suites:";
  for (const Suite& suite : registered_suites()) {
    suites.push_back(suite.name);
    footer += "\n  " + suite.name + ": " + suite.summary;
  }
  std::vector<std::string> backends;
  for (const Backend backend : built_backends()) backends.push_back(to_string(backend));
  if (!backends.empty()) request.backend = backends.front();

  app.footer(footer);
  app.add_option("suite", request.suite, "What to measure")->required()->check(CLI::IsMember(suites));
  app.add_flag("--quick", request.quick, "Use sizes that take under 30 s on two cores");
  app.add_flag("--json", request.json, "Print a JSON list in place of the table");
  app.add_option("--backend", request.backend, "Where to run")->check(CLI::IsMember(backends))->capture_default_str();
  app.add_option("--threads", request.threads, "Host threads (default: all)")->check(CLI::Range(1, 4096));
  app.add_option("--case", request.cases, "Run only cases whose name contains this; may be repeated")
      ->allow_extra_args(false);
}

void measure(const Request& request) {
  const Suite& suite = *std::ranges::find(registered_suites(), request.suite, &Suite::name);
  Session session(backend_named(request.backend), request.quick, request.cases);
  suite.run(session);
  if (session.measurements().empty()) throw std::invalid_argument("no case of '" + suite.name + "' was selected");

  const int threads = host_threads(session.backend());
  if (request.json) {
    std::cout << format_json(session.measurements(), session.backend(), threads);
  } else {
    std::cout << suite.name << " on " << request.backend << ", host threads: " << threads << '\n'
              << format_table(session.measurements());
  }
}

}  // namespace
}  // namespace coset::perf

int main(int argc, char** argv) {
  try {
    CLI::App app("Times Coset against a peer, in one run.", "coset-perf");
    coset::perf::Request request;
    coset::perf::declare_options(app, request);
    CLI11_PARSE(app, argc, argv);
    coset::perf::run_with_kokkos(request.threads, [&] { coset::perf::measure(request); });
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "coset-perf: " << error.what() << '\n';
    return 1;
  }
}
