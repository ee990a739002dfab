#pragma once

#include <string>
#include <vector>

#include "harness.hpp"

namespace coset::perf {

/// An aligned table with a row for each measurement. `ratio` is the peer's time over Coset's.
std::string format_table(const std::vector<Measurement>& measurements);

/// A JSON list with an object for each measurement: the table's columns, `backend` and `threads`.
std::string format_json(const std::vector<Measurement>& measurements, Backend backend, int threads);

}  // namespace coset::perf
