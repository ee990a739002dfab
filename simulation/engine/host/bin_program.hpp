#pragma once

#include <coset/simulation/plan/window.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace coset::detail {

/// A window as a Bin reads it. The window must outlive it.
struct BinProgram {
  struct Gate {
    Turn turn;
    bool flips_y_parity;
    Word hash;  ///< the generator's linear hash
    /// The planes that tell which keys meet the gate lie in `reads`, those of X bits first.
    std::uint32_t reads_begin, x_reads_end, reads_end;
    const MatrixGate* matrix;  ///< null for a rotation
  };

  BinProgram(const Window& window, RowShape shape, const Truncation& truncation, std::size_t room);

  const Window& window;
  RowShape shape;
  Truncation truncation;
  std::size_t room;  ///< the most entries that a bin may grow to
  std::vector<Gate> gates;
  std::vector<Bit> reads;
  std::vector<Word> generators;  ///< for each gate, a key with its bits
  std::vector<Word> read_later;  ///< for each gate, a key with the bits that are read after it

  ChannelArrays channels;
  std::vector<Word> steps;  ///< a key for each step of the matrices
  std::vector<Word> step_hashes;
};

}  // namespace coset::detail
