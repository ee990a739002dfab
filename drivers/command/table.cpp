#include "table.hpp"

#include <coset/core/wording.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iostream>
#include <numeric>
#include <utility>

#include "number_text.hpp"

namespace coset::command {
namespace {

using detail::counted;
using detail::size_text;
using detail::with_commas;

constexpr std::size_t step_width = 4;
constexpr std::size_t value_width = 16;
constexpr std::size_t overlaps_in_block = 6;
constexpr std::size_t derivatives_shown = 20;

struct Cell {
  std::string head;
  std::size_t width;
  std::string text;
};

/// Sets the heads or the texts flush right.
std::string line(const std::vector<Cell>& cells, std::string Cell::* part) {
  std::string text;
  for (const Cell& cell : cells) {
    const std::size_t width = std::max({cell.width, cell.head.size(), (cell.*part).size()});
    text.append(width - (cell.*part).size() + (text.empty() ? 0 : 1), ' ') += cell.*part;
  }
  return text + '\n';
}

Cell value_cell(const StepReport& report) { return {"value", value_width, value_text(report.value)}; }
Cell terms_cell(const StepReport& report) { return {"terms", 13, with_commas(report.terms)}; }
Cell l1_cell(const StepReport& report) { return {"dropped L1", 11, norm_text(report.dropped_l1)}; }
Cell memory_cell(const StepReport& report) { return {"memory", 10, size_text(report.peak_bytes)}; }
Cell seconds_cell(const StepReport& report) {
  return {"seconds", 8, text_of(report.seconds, std::chars_format::fixed, 3)};
}

std::vector<Cell> step_cells(const RunSettings& settings, std::size_t step, const StepReport& report) {
  std::vector<Cell> cells = {{"step", step_width, std::to_string(step)}};
  if (settings.evolution) {
    cells.push_back({"time", 10, text_of(time_after(step, settings), std::chars_format::general, 6)});
  }
  cells.insert(cells.end(),
               {value_cell(report), terms_cell(report), l1_cell(report),
                Cell{"dropped L2", 11, norm_text(report.dropped_l2)}, seconds_cell(report), memory_cell(report)});
  if (settings.options.raise_cutoff) cells.push_back({"cutoff", 9, norm_text(report.cutoff)});
  return cells;
}

std::vector<Cell> rung_cells(const Rung& rung) {
  return {{"cutoff", 8, shortest_text(rung.cutoff)},
          value_cell(rung.report),
          {"change", 10, rung.change ? norm_text(*rung.change) : ""},
          terms_cell(rung.report),
          l1_cell(rung.report),
          {"norm kept", 10, percent_text(rung.norm_kept)},
          seconds_cell(rung.report),
          memory_cell(rung.report)};
}

/// Such as "rx on 3", "u3 on 0, angle 2, in 'oracle'" or "rotation X0 Y1".
std::string angle_name(const Circuit& circuit, const detail::PlacedGate& gate, std::size_t angle) {
  const GateView written = circuit[gate.position];
  std::string text = std::string(gate.name) + (gate.axis.empty() ? " on" : "");
  for (std::size_t i = 0; i < gate.qubits.size(); ++i) {
    text += ' ';
    if (!gate.axis.empty()) text += "IXZY"[static_cast<int>(gate.axis[i])];
    text += std::to_string(gate.qubits[i]);
  }
  if (gate.angles.size() > 1) text += ", angle " + std::to_string(angle + 1);
  if (written.name != gate.name) text += ", in " + detail::in_quotes(written.name);
  return text;
}

/// The positions of the largest magnitudes, in rising order. If some must be left out, so are all zeros.
std::vector<std::size_t> largest_entries(const std::vector<double>& values, std::size_t most) {
  std::vector<std::size_t> entries(values.size());
  std::iota(entries.begin(), entries.end(), 0);
  if (entries.size() > most) std::erase_if(entries, [&](std::size_t entry) { return values[entry] == 0; });
  std::ranges::sort(entries, {}, [&](std::size_t entry) { return std::pair(-std::abs(values[entry]), entry); });
  entries.resize(std::min(most, entries.size()));
  std::ranges::sort(entries);
  return entries;
}

std::string sources_text(const RunSettings& settings) {
  return (settings.prepare.empty() ? "" : "; prepared by " + settings.prepare) +
         (settings.noise.empty() ? "" : "; noise from " + settings.noise);
}

std::string state_text(const ProductState& state) {
  const std::string labels = state.labels().value_or("of Bloch vectors");
  return labels.find_first_not_of('0') == std::string::npos ? "all 0" : labels;
}

std::string terms_table(const PauliSum& terms) {
  std::vector<Cell> cells = {{"coefficient", value_width, ""}, {" string", 0, ""}};
  std::string text = line(cells, &Cell::head);
  cells[1].head.clear();  // so that the strings are flush left
  for (std::size_t term = 0; term < terms.size(); ++term) {
    cells[0].text = value_text(terms.coefficient(term));
    cells[1].text = ' ' + to_string(terms.string(term));
    text += line(cells, &Cell::text);
  }
  return text;
}

std::vector<Cell> weight_cells(const WeightClass& row) {
  return {{"weight", 6, std::to_string(row.weight)},
          {"terms", 13, with_commas(row.terms)},
          {"norm", value_width, value_text(row.norm)},
          {"largest", value_width, value_text(row.largest)}};
}

}  // namespace

void print(const std::string& text) { std::cout << detail::printable(text) << std::flush; }

std::string circuit_heading(const Inputs& inputs) {
  const RunSettings& settings = inputs.settings;
  std::string text = settings.circuit + ": " + counted(inputs.programs.back().written_qubits(), "qubit") + ", ";
  if (settings.evolution) {
    text += counted(settings.evolution->hamiltonian.size(), "term") + "; " +
            counted(inputs.circuit().size(), "rotation") + " in a step of order " +
            std::to_string(settings.evolution->order);
  } else {
    text += counted(inputs.circuit().size(), "gate");
  }
  return text + sources_text(settings) + '\n';
}

std::string observable_heading(const RunSettings& settings, const std::string& name, std::size_t terms,
                               const std::string& cutoff, const std::string& backend) {
  const PropagateOptions& options = settings.options;
  std::vector<std::string> parts;
  if (!cutoff.empty()) parts.push_back("cutoff " + cutoff);
  if (options.max_weight) parts.push_back("weight at most " + std::to_string(*options.max_weight));
  if (options.max_terms) parts.push_back("at most " + counted(*options.max_terms, "term"));
  if (options.dense_gates) parts.emplace_back("dense gates");
  if (options.reorder) parts.emplace_back("gates reordered");
  if (options.direction == Direction::schrodinger) parts.emplace_back("Schrodinger direction");
  const int ranks = options.communicator.size();
  return "observable " + (name.empty() ? "" : detail::in_quotes(name) + ' ') + "of " + counted(terms, "term") + "; " +
         (parts.empty() ? "" : detail::joined(parts) + "; ") + backend +
         (ranks > 1 ? ", on each of " + counted(ranks, "rank") : "") + "\n\n";
}

std::string step_heads(const RunSettings& settings) { return line(step_cells(settings, 0, {}), &Cell::head); }

std::string step_row(const RunSettings& settings, std::size_t step, const StepReport& report) {
  return line(step_cells(settings, step, report), &Cell::text);
}

std::string rung_heads() { return line(rung_cells({}), &Cell::head); }

std::string rung_row(const Rung& rung) { return line(rung_cells(rung), &Cell::text); }

std::string overlap_table(const PauliSum& strings, const std::vector<std::vector<double>>& overlaps) {
  std::string text = "\noverlaps";
  for (std::size_t first = 0; first < strings.size(); first += overlaps_in_block) {
    std::vector<Cell> cells = {{"step", step_width, ""}};
    for (std::size_t term = first; term < std::min(first + overlaps_in_block, strings.size()); ++term) {
      const std::string factor = strings.coefficient(term) == 1 ? "" : shortest_text(strings.coefficient(term)) + ' ';
      cells.push_back({' ' + factor + to_string(strings.string(term)), value_width, ""});
    }
    text += '\n' + line(cells, &Cell::head);
    for (std::size_t step = 0; step < overlaps.size(); ++step) {
      cells[0].text = std::to_string(step + 1);
      for (std::size_t i = 1; i < cells.size(); ++i) cells[i].text = value_text(overlaps[step][first + i - 1]);
      text += line(cells, &Cell::text);
    }
  }
  return text;
}

std::string gradient_table(const Inputs& inputs, const std::vector<double>& gradient) {
  if (gradient.empty()) return "\nThe gradient is empty: no gate has an angle.\n";
  double norm = 0;
  for (const double derivative : gradient) norm = std::hypot(norm, derivative);
  const std::vector<std::size_t> shown = largest_entries(gradient, derivatives_shown);
  std::string text = "\ngradient by " + counted(gradient.size(), "angle") + ", of norm " + value_text(norm);
  if (shown.size() < gradient.size()) text += "; these are the largest, and --json gives all";
  std::vector<Cell> cells = {{"entry", 6, ""}, {"derivative", value_width, ""}, {"angle", value_width, ""}};
  text += '\n' + line(cells, &Cell::head);
  text.insert(text.size() - 1, "  gate");

  std::size_t entry = 0;
  for (const detail::Program& program : inputs.programs) {
    const std::string part = &program == &inputs.programs.back() ? "" : ", of the preparation";
    program.walk([&](const detail::PlacedGate& gate) {
      if (program.circuit[gate.position].is_copy) return false;
      for (std::size_t angle = 0; !gate.is_defined && angle < gate.angles.size(); ++angle, ++entry) {
        if (!std::ranges::binary_search(shown, entry)) continue;
        cells[0].text = std::to_string(entry);
        cells[1].text = value_text(gradient[entry]);
        cells[2].text = value_text(gate.angles[angle]);
        text += line(cells, &Cell::text);
        text.insert(text.size() - 1, "  " + angle_name(program.circuit, gate, angle) + part);
      }
      return true;
    });
  }
  return text;
}

std::string inspection_tables(const SavedResult& result, const Summary& summary) {
  const RunSettings& settings = result.settings;
  std::string text = settings.circuit + ": " + counted(settings.qubits, "qubit") + ", " +
                     counted(settings.options.repeat, "repeat") + ", state " + state_text(settings.options.state) +
                     sources_text(settings) + '\n';
  text += observable_heading(settings, "", settings.observable.size(), shortest_text(settings.options.cutoff),
                             settings.backend);
  if (!result.steps.empty()) {
    text += step_heads(settings) + step_row(settings, result.steps.size(), result.steps.back()) + '\n';
  }
  if (summary.spectrum.empty()) return text + "The sum has no terms.\n";
  if (!summary.largest.empty()) text += terms_table(summary.largest) + '\n';
  text += line(weight_cells({}), &Cell::head);
  for (const WeightClass& row : summary.spectrum) text += line(weight_cells(row), &Cell::text);
  return text;
}

}  // namespace coset::command
