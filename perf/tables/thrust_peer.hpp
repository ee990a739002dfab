// The group-by that a user of Thrust would write: sort_by_key, then one reduce_by_key for the sum and the count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace coset::perf {

/// Columns on the device. `middle` and `last` are null if there is one key.
struct ThrustColumns {
  std::int64_t* first;
  std::int32_t* middle;
  std::int32_t* last;
  double* values;
};

/// Sorts `input` in place, waits, and returns the number of groups. Thrust's temporaries come from `scratch`.
std::size_t thrust_group_by(const ThrustColumns& input, std::size_t rows, const ThrustColumns& output,
                            std::uint64_t* counts, std::span<char> scratch);

}  // namespace coset::perf
