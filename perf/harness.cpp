#include "harness.hpp"

namespace coset::perf {
namespace {

std::vector<Suite>& suites() {
  static std::vector<Suite> all;
  return all;
}

}  // namespace

Session::Session(Backend backend, bool quick, std::vector<std::string> filters)
    : backend_(backend), quick_(quick), filters_(std::move(filters)) {}

bool Session::wants(std::string_view name) const {
  const auto matches = [&](const std::string& filter) { return name.find(filter) != std::string_view::npos; };
  return filters_.empty() || std::any_of(filters_.begin(), filters_.end(), matches);
}

Registration::Registration(Suite suite) {
  const auto later = [&](const Suite& other) { return other.name > suite.name; };
  const auto place = std::find_if(suites().begin(), suites().end(), later);
  suites().insert(place, std::move(suite));
}

const std::vector<Suite>& registered_suites() { return suites(); }

}  // namespace coset::perf
