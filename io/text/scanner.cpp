#include <coset/io/text/scanner.hpp>

#include <coset/core/wording.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace coset::detail {

Scanner Scanner::within(std::string_view part) const {
  Scanner inner = *this;
  inner.at_ = static_cast<std::size_t>(part.data() - text_.data());
  inner.text_ = text_.substr(0, inner.at_ + part.size());
  inner.take(0);
  return inner;
}

std::string_view Scanner::line() const {
  std::string_view line = rest().substr(0, rest().find('\n'));
  line = line.substr(0, std::min(line.find('#'), line.find("//")));
  return line.substr(0, line.find_last_not_of(' ') + 1);  // npos + 1 is 0
}

void Scanner::next_line() {
  at_ = std::min(text_.find('\n', at_), text_.size());
  skip_blank_lines();
}

void Scanner::fail_expected(char symbol) const { fail_expected(in_quotes({&symbol, 1})); }

void Scanner::fail_expected(const std::string& what) const {
  fail(fmt::format("expected {}, but found {}", what,
                   word().empty() ? source_->describe_character(at_) : in_quotes(word())));
}

void Scanner::skip_comment() {
  if (starts_with_spreadsheet_error(rest())) fail("a spreadsheet's error stands in place of a value");
  if (peek() == '#' || peek(1) == '/') at_ = std::min(text_.find('\n', at_), text_.size());
}

}  // namespace coset::detail
