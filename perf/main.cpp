// The command coset-perf: runs one suite, and prints its measurements as a table or as JSON.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "harness.hpp"

namespace coset::perf {
namespace {

using Row = std::vector<std::string>;
constexpr std::size_t case_column = 0;
constexpr std::size_t peer_column = 2;

/// The peer's time over Coset's.
double ratio(const Measurement& measurement) { return measurement.peer_seconds / measurement.seconds; }

bool is_whole(double number) { return std::abs(number) < 0x1p53 && number == std::floor(number); }

std::string format_number(double number) {
  return is_whole(number) ? fmt::to_string(static_cast<std::int64_t>(number)) : fmt::format("{:.4g}", number);
}

/// The headings, then the measurements. A row ends early if it lacks the last columns.
std::vector<Row> cells(const std::vector<Measurement>& measurements) {
  std::vector<Row> rows{{"case", "seconds", "peer", "peer_seconds", "ratio"}};
  for (const Measurement& measurement : measurements) {
    Row row{measurement.name, format_number(measurement.seconds), measurement.peer,
            format_number(measurement.peer_seconds), format_number(ratio(measurement))};
    Row& headings = rows.front();
    for (const auto& [heading, number] : measurement.extra) {
      const auto column = static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
      if (column == headings.size()) headings.push_back(heading);
      row.resize(std::max(row.size(), column + 1));
      row[column] = format_number(number);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

void print_table(const std::vector<Measurement>& measurements) {
  const std::vector<Row> rows = cells(measurements);
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (Row row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool is_text = column == case_column || column == peer_column;
      row[column] = fmt::format(fmt::runtime(is_text ? "{:<{}}" : "{:>{}}"), row[column], widths[column]);
    }
    fmt::print("{}\n", fmt::join(row, "  "));
  }
}

/// Prints a list with an object for each measurement: the table's columns, `backend` and `threads`.
void print_json(const std::vector<Measurement>& measurements, Backend backend, int threads) {
  auto list = nlohmann::ordered_json::array();
  for (const Measurement& measurement : measurements) {
    nlohmann::ordered_json entry{{"case", measurement.name},    {"seconds", measurement.seconds},
                                 {"peer", measurement.peer},    {"peer_seconds", measurement.peer_seconds},
                                 {"ratio", ratio(measurement)}, {"backend", to_string(backend)},
                                 {"threads", threads}};
    for (const auto& [heading, number] : measurement.extra) {
      if (is_whole(number)) {
        entry[heading] = static_cast<std::int64_t>(number);
      } else {
        entry[heading] = number;
      }
    }
    list.push_back(std::move(entry));
  }
  fmt::print("{}\n", list.dump(2));
}

struct Request {
  std::string suite;
  std::string backend;
  int threads = 0;
  bool json = false;
  Session session;
};

void declare_options(CLI::App& app, Request& request) {
  std::vector<std::string> names;
  std::string footer = "Suites:";
  for (const auto& [name, suite] : suites()) {
    names.push_back(name);
    footer += fmt::format("\n  {}: {}", name, suite.summary);
  }
  std::vector<std::string> backends;
  for (const Backend backend : built_backends()) backends.push_back(to_string(backend));
  if (!backends.empty()) request.backend = backends.front();

  app.footer(footer);
  app.add_option("suite", request.suite, "What to measure")->required()->check(CLI::IsMember(names));
  app.add_flag("--quick", request.session.quick, "Use sizes that take under 30 s on two cores");
  app.add_flag("--json", request.json, "Print a JSON list in place of the table");
  app.add_option("--backend", request.backend, "Where to run")->check(CLI::IsMember(backends))->capture_default_str();
  app.add_option("--threads", request.threads, "Host threads (default: all)")->check(CLI::Range(1, 4096));
  app.add_option("--case", request.session.filters, "Run only cases whose name contains this; may be repeated")
      ->allow_extra_args(false);
}

void run_request(Request& request) {
  Session& session = request.session;
  session.backend = backend_named(request.backend);
  suites().at(request.suite).run(session);
  if (session.measurements.empty()) throw std::invalid_argument("no case of '" + request.suite + "' was selected");

  const int threads = host_threads(session.backend);
  if (request.json) return print_json(session.measurements, session.backend, threads);
  fmt::print("{} on {}, host threads: {}\n", request.suite, request.backend, threads);
  print_table(session.measurements);
}

}  // namespace
}  // namespace coset::perf

int main(int argc, char** argv) try {
  CLI::App app("Times Coset against a peer, in one run.", "coset-perf");
  coset::perf::Request request;
  coset::perf::declare_options(app, request);
  CLI11_PARSE(app, argc, argv);
  coset::perf::run_with_kokkos(request.threads, [&] { coset::perf::run_request(request); });
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "coset-perf: {}\n", error.what());
  return 1;
}
