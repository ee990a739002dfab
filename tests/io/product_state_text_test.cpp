#include <coset/io/product_state_text.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "error_of.hpp"

namespace coset::test {
namespace {

TEST_CASE("Bloch vectors are read as people save them") {
  const ProductState state(std::vector<BlochVector>{{0.6, 0, -0.8}, {0, 0.5, 0}});
  for (const char* text : {
           "0.6 0 -0.8\n0 0.5 0",
           "# x y z\n\n  +6e-1\t0.\t\u22120.8  // the first\n\n0   .5   0\n",
           "\uFEFFx,y,z\r\n0.6,0,-0.8\r\n0, 0.5, 0\r\n,,\r\n",
           "\"0.6\";\"0\";\"-0.8\";\n0;0.5;0;\n",
           "Z X Y\n-0.8 0.6 0\n0 0 0.5\n",
           "Qubit x y z\n0 0.6 0 -0.8\n1 0 0.5 0\n",
           "0,6;0;-0,8\n0;0,5;0\n",
           "0,6\t0\t-0,8\n0\t0,5\t0\n",
           "Start state of run 7\n\n0.6 0 -0.8\n0 0.5 0\n",
           "My start state\n<Z>,<X>,<Y>\n-0.8,0.6,0\n0,0,0.5\n",
           "[[ 0.6  0.  -0.8]\n [ 0.   0.5  0. ]]",
           "[[0.6, 0, -0.8], [0, 0.5, 0]]",
           "(0.6, 0, -0.8)\n(0, 0.5, 0)",
           "x,y,z,t1 note\n0.6,0,-0.8,40\n0,0.5,0,\n",
           ",x,y,z\n0,0.6,0,-0.8\n1,0,0.5,0\n",
       }) {
    CAPTURE(text);
    CHECK(parse_product_state(text) == state);
  }
}

TEST_CASE("a wrong or ambiguous Bloch vector is refused at its place") {
  const auto error = [](const std::string& line) {
    return error_of([&] { parse_product_state("0 0 1\n" + line); }).substr(7);
  };
  CHECK(error("0 1") == "2:1: expected 3 numbers, but the line has 2");
  CHECK(error("1 0 0 1").ends_with("has 4"));
  CHECK(error("0,6,0,0,8").ends_with("has 5"));
  CHECK(error("0,1 0") == "2:3: expected a finite number, but found '1 0'");
  CHECK(error("(0.6),0,(0.8)") == "2:1: expected a finite number, but found '(0.6)'");
  CHECK(error("0,,1") == "2:3: a number is missing here");
  CHECK(error("0 nan 0") == "2:3: expected a finite number, but found 'nan'");
  CHECK(error("x y z") == "2:1: expected a finite number, but found 'x'");
  CHECK(error("0.7072 0.7072 0").starts_with("2:1: the Bloch vector of qubit 1 is longer than 1"));
  CHECK(error("#N/A,0,1") == "2:1: a spreadsheet's error stands in place of a value");
}

TEST_CASE("a wrong heading is refused") {
  const auto error = [](const std::string& text) { return error_of([&] { parse_product_state(text); }).substr(7); };
  CHECK(error("x y z\n").starts_with(" has no Bloch vectors"));
  CHECK(error("x,y,z,t1") ==
        "1:7: unknown column 't1'; the columns are x, y, z and qubit, and those with 'note' in their name");
  CHECK(error("r,theta,phi\n1,0,0").starts_with("1:1: this line could name the columns"));
  CHECK(error("O.6 0 0.8\n0 0 1") == "1:1: expected a finite number, but found 'O.6'");
  CHECK(error("x,y,y") == "1:1: expected one column named y");
  CHECK(error("qubit,x,y,z\n1,0,0,1") == "2:1: expected qubit 0 on this line, but found '1'");
}

}  // namespace
}  // namespace coset::test
