#include "table.hpp"

#include <coset/io/text/wording.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace coset::command {
namespace {

using detail::counted;

template <class... Format>
std::string text_of(double number, Format... format) {
  std::array<char, 64> text = {};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format...).ptr};
}

/// With fixed places where they show enough digits, so that the column lines up.
std::string value_text(double value) {
  const bool fits = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e4);
  return fits ? text_of(value, std::chars_format::fixed, 12) : text_of(value, std::chars_format::scientific, 8);
}

std::string norm_text(double norm) { return norm == 0 ? "0" : text_of(norm, std::chars_format::scientific, 2); }

std::string size_text(std::uint64_t bytes) {
  constexpr std::array<const char*, 4> units = {" KiB", " MiB", " GiB", " TiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return text_of(size, std::chars_format::fixed, 1) + units[unit];
}

std::string line(const std::array<std::string, 7>& cells) {
  constexpr std::array<std::size_t, 7> widths = {4, 16, 13, 11, 11, 8, 10};
  std::string text;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].size() < widths[i]) text.append(widths[i] - cells[i].size(), ' ');
    text += cells[i] + (i + 1 < cells.size() ? ' ' : '\n');
  }
  return text;
}

}  // namespace

std::string shortest_text(double number) { return text_of(number, std::chars_format::general); }

std::string table_heading(const RunSettings& settings, std::size_t gates, const std::string& backend) {
  std::string limits = "cutoff " + shortest_text(settings.options.cutoff);
  if (settings.options.max_weight) limits += ", weight at most " + std::to_string(*settings.options.max_weight);
  return settings.circuit + ": " + counted(settings.qubits, "qubit") + ", " + counted(gates, "gate") +
         "\nobservable of " + counted(settings.observable.size(), "term") + "; " + limits + "; " + backend + "\n\n" +
         line({"step", "value", "terms", "dropped L1", "dropped L2", "seconds", "memory"});
}

std::string table_row(std::size_t step, const StepReport& report) {
  return line({std::to_string(step), value_text(report.value), detail::with_commas(report.terms),
               norm_text(report.dropped_l1), norm_text(report.dropped_l2),
               text_of(report.seconds, std::chars_format::fixed, 3), size_text(report.peak_bytes)});
}

}  // namespace coset::command
