#pragma once

#include <coset/io/qasm/lexer.hpp>
#include <coset/io/text/source_text.hpp>

#include <cstddef>
#include <filesystem>
#include <map>
#include <vector>

namespace coset::detail::qasm {

/// The files that a program includes. It keeps their texts, to which tokens point, and knows which are being read.
class Includes {
 public:
  /// `main_file` is empty if the program is a text.
  explicit Includes(const std::filesystem::path& main_file);

  /// Starts on the file that the string `name` names, relative to the file that holds `name`.
  ///
  /// Throws InputError at `name` if the file cannot be read, is being read already, or a limit is passed.
  const SourceText& enter(const Token& name);

  /// Ends the file last entered.
  void leave() { open_.pop_back(); }

  static constexpr std::size_t max_depth = 100;
  static constexpr std::size_t max_count = 100'000;

 private:
  struct OpenFile {
    std::filesystem::path written;
    std::filesystem::path canonical;
  };

  std::vector<OpenFile> open_;
  std::map<std::filesystem::path, SourceText> texts_;  // by canonical path
  std::size_t count_ = 0;
};

}  // namespace coset::detail::qasm
