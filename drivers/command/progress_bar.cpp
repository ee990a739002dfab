#include "progress_bar.hpp"

#include <coset/core/wording.hpp>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

namespace coset::drivers {
namespace {

constexpr std::chrono::milliseconds redraw_interval(100);
constexpr std::size_t bar_cells = 30;
constexpr const char* erase_line = "\r\x1B[K";

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t terminal_columns() {
  winsize size = {};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::size_t steps) : steps_(steps), is_enabled_(can_redraw()) {}

std::string ProgressBar::place(const Progress& progress, const std::string& task) const {
  const std::string step = fmt::format("step {} of {}", std::min(progress.steps_done + 1, steps_), steps_);
  return (task.empty() ? step : task) + ", " + detail::counted(progress.terms, "term");
}

void ProgressBar::update(const Progress& progress, const std::string& task) {
  if (!is_enabled_) return;
  const auto now = std::chrono::steady_clock::now();
  if (is_visible_ && now - drawn_at_ < redraw_interval) return;

  const double fraction = std::clamp(progress.fraction, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(fraction * bar_cells), '#');
  const std::string line =
      fmt::format("[{:.<{}}] {}%  {}", done, bar_cells, static_cast<int>(100 * fraction), place(progress, task));
  // A line that wrapped could not be erased.
  std::cerr << erase_line + line.substr(0, terminal_columns() - 1);
  is_visible_ = true;
  drawn_at_ = now;
}

void ProgressBar::erase() {
  if (is_visible_) std::cerr << erase_line;
  is_visible_ = false;
}

}  // namespace coset::drivers
