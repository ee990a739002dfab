#pragma once

#include <climits>

namespace coset {

/// The bits of a decomposed key from `begin` up to, but without, `end`. Bit 0 is the least significant.
struct BitRange {
  static constexpr int end_of_key = INT_MAX;

  int begin = 0;
  int end = end_of_key;
};

struct SortOptions {
  /// Largest key first. Equal keys still keep their order.
  bool descending = false;

  /// Only these bits are compared. An empty range makes all keys equal.
  BitRange bits = {};

  /// Lets a large sort on a GPU look at the keys and leave out passes. That costs one read-back, for which the call
  /// waits on its execution space instance. The result is the same either way. Host and team sorts ignore this.
  bool inspect_keys = true;
};

struct TopKOptions {
  /// Selects the smallest keys, not the largest.
  bool smallest = false;

  /// Only these bits are compared. An empty range makes all keys equal.
  BitRange bits = {};
};

}  // namespace coset
