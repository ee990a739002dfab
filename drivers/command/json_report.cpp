#include "json_report.hpp"

#include <nlohmann/json.hpp>

#include <vector>

namespace coset::command {
namespace {

using Json = nlohmann::ordered_json;

Json fields_of(const StepReport& step) {
  return {{"value", step.value},           {"terms", step.terms},     {"dropped_l1", step.dropped_l1},
          {"dropped_l2", step.dropped_l2}, {"seconds", step.seconds}, {"peak_bytes", step.peak_bytes}};
}

Json list_of(const std::vector<StepReport>& steps) {
  Json list = Json::array();
  for (const StepReport& step : steps) list.push_back(fields_of(step));
  return list;
}

/// A message may quote a path, which need not be UTF-8.
std::string line_of(const Json& report) { return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string json_report(const PropagateResult& result, const std::optional<std::string>& error) {
  Json report = fields_of(result);
  report["steps"] = list_of(result.steps);
  if (error) report["error"] = *error;
  return line_of(report);
}

std::string json_report(const MemoryBudgetExceeded& stop) {
  return line_of(
      {{"error", stop.what()}, {"suggested_cutoff", stop.suggested_cutoff()}, {"steps", list_of(stop.steps())}});
}

}  // namespace coset::command
