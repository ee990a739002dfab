#include "report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <sstream>

namespace coset::perf {
namespace {

using Row = std::vector<std::string>;
constexpr std::size_t case_column = 0;
constexpr std::size_t peer_column = 2;

double ratio(const Measurement& measurement) { return measurement.peer_seconds / measurement.seconds; }

bool is_whole(double number) { return std::abs(number) < 0x1p53 && number == std::floor(number); }

std::string format_number(double number) {
  if (is_whole(number)) return std::to_string(static_cast<std::int64_t>(number));
  std::ostringstream text;
  text << std::setprecision(4) << number;
  return text.str();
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

}  // namespace

std::string format_table(const std::vector<Measurement>& measurements) {
  const std::vector<Row> rows = cells(measurements);
  std::vector<int> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], static_cast<int>(row[column].size()));
    }
  }
  std::ostringstream table;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool is_text = column == case_column || column == peer_column;
      table << (column == 0 ? "" : "  ") << (is_text ? std::left : std::right) << std::setw(widths[column])
            << row[column];
    }
    table << '\n';
  }
  return table.str();
}

std::string format_json(const std::vector<Measurement>& measurements, Backend backend, int threads) {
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
  return list.dump(2) + '\n';
}

}  // namespace coset::perf
