#include <coset/core/wording.hpp>
#include <coset/io/text/numbers.hpp>
#include <coset/io/text/source_text.hpp>

#include <doctest/doctest.h>

#include <string>

#include "error_of.hpp"
#include "scratch_folder.hpp"

namespace coset::test {
namespace {

using detail::SourceText;
using namespace std::string_literals;

std::string plain(const std::string& bytes) { return std::string(SourceText("name", bytes).text()); }

TEST_CASE("marks, line ends, spaces and minus signs are made plain") {
  CHECK(plain("\uFEFFa\r\nb\rc\n") == "a\nb\nc\n");
  CHECK(plain("a\tb\u00A0c\u2009d") == "a b c d");
  CHECK(plain("\u22121 \u20132") == "-1 -2");
  CHECK(plain("caf\u00E9 caf\xE9") == "caf\u00E9 caf\xE9");
}

TEST_CASE("a name in quotes keeps its characters") {
  CHECK(plain("\u201Ca\u2013b\u201D \u2013") == "\"a\u2013b\" -");
  CHECK(plain("// 5\" disk\n\u2212") == "// 5\" disk\n-");
}

TEST_CASE("UTF-16 is read in both byte orders") {
  CHECK(plain("\xFF\xFEZ\0\x12\x22\x3D\xD8\x00\xDE"s) == "Z-\U0001F600");
  CHECK(plain("\xFE\xFF\0Z\0\xE9"s) == "Z\u00E9");
  for (const std::string& damaged : {"\xFF\xFE\x3D\xD8Z\0"s, "\xFF\xFEZ\0Z"s}) {
    CHECK(error_of([&] { plain(damaged); }).starts_with("name: starts as UTF-16, but is damaged"));
  }
}

TEST_CASE("columns count characters") {
  const SourceText source("name", "\uFEFFa\r\n\u03C0\u2212\tb");
  CHECK(source.place(0) == "name:1:1");
  CHECK(source.place(source.text().find('b')) == "name:2:4");
  CHECK(source.place(source.text().size()) == "name:2:5");
}

TEST_CASE("a file that is not text is refused") {
  const ScratchFolder folder;
  folder.write("binary", "\x89HDF\0\0"s);
  const auto error = [&](const std::string& name) { return error_of([&] { SourceText::load(folder / name); }); };
  const std::string root = folder.path().string();
  CHECK(error("binary") == root + "/binary: is not UTF-8 text: it holds zero bytes");
  CHECK(error("absent") == root + "/absent: cannot be read: No such file or directory");
  CHECK(error(".") == root + "/.: cannot be read: Is a directory");

  std::filesystem::resize_file(folder / "binary", SourceText::max_bytes + 1);
  CHECK(error("binary") == root + "/binary: is above the limit of 4,000,000,000 bytes");
}

TEST_CASE("messages spell out what a terminal would obey") {
  CHECK(detail::printable("a\x1B[2J\r\x7F\xC2\x9B\x9B\xC3") == R"(a\u001B[2J\u000D\u007F\u009B\x9B\xC3)");
  CHECK(detail::printable(std::string{'\xE2', '\x80', '\xAE'}) == R"(\u202E)");
  CHECK(detail::printable("caf\u00E9\t\U0001F600\n") == "caf\u00E9\t\U0001F600\n");
  const InputError error("a\a", 1, 2, "b\x1B");
  CHECK(std::string(error.what()) == R"(a\u0007:1:2: b\u001B)");
  CHECK(std::string(error.cause()) == R"(b\u001B)");
}

TEST_CASE("counts and sizes are worded for people") {
  CHECK(detail::counted(1, "term") == "1 term");
  CHECK(detail::counted(UINT64_MAX, "term") == "18,446,744,073,709,551,615 terms");
  CHECK(detail::size_text(1023) == "1,023 bytes");
  CHECK(detail::size_text(3 << 19) == "1.5 MiB");
  CHECK(detail::size_text(std::uint64_t{1} << 51) == "2048.0 TiB");
}

TEST_CASE("numbers are decimal and whole texts") {
  CHECK(detail::parse_decimal("0.1") == 0.1);
  CHECK(detail::parse_decimal("1.E+2") == 100.0);
  CHECK(detail::parse_decimal("1e-999") == 0.0);
  CHECK(detail::parse_whole_number("010") == 10);
  for (const std::string text : {"", ".", "1e", "1e999", "nan", "0x1", "-1", "1 "}) {
    CAPTURE(text);
    CHECK_FALSE(detail::parse_decimal(text));
    CHECK_FALSE(detail::parse_whole_number(text));
  }
}

}  // namespace
}  // namespace coset::test
