#pragma once

#include <coset/simulation/propagate.hpp>

#include <chrono>
#include <cstddef>
#include <string>

namespace coset::drivers {

/// One line on the standard error stream, redrawn in place. It does nothing unless that stream is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t steps);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  bool is_enabled() const { return is_enabled_; }

  /// Such as "step 3 of 20, 1,258 terms". A `task` stands in the place of the step.
  std::string place(const Progress& progress, const std::string& task = {}) const;

  /// Draws it with that text, unless it was drawn a moment ago.
  void update(const Progress& progress, const std::string& task = {});

  /// Frees the line for other output, until the next update.
  void erase();

 private:
  std::size_t steps_;
  bool is_enabled_;
  bool is_visible_ = false;
  std::chrono::steady_clock::time_point drawn_at_;
};

}  // namespace coset::drivers
