#pragma once

#include <span>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit::comparison {

/// Which op of one program stands for which of another.
class Matching {
 public:
  Matching(const Program& before, const Program& after);

  /// The op of the other program, or null.
  const Operation* counterpart(const Operation& op) const { return entry(op).counterpart; }
  /// Whether it is out of order with the ops around it.
  bool is_moved(const Operation& op) const { return entry(op).is_moved; }
  std::size_t fingerprint_of(const Operation& op) const { return entry(op).fingerprint; }

 private:
  using Ops = std::vector<const Operation*>;
  using OpSpan = std::span<const Operation* const>;

  /// What two ops must share to be matched, from the strictest test to the loosest.
  enum class Likeness : std::uint8_t {
    Surroundings,  ///< As `Operands`, and both are used or both are unused.
    Operands,      ///< The fingerprint, and those of the ops that define the operands.
    Contents,      ///< The fingerprint.
    Name,          ///< The op's name.
    NameAgain,     ///< The name again, within each gap that the matches by name have left.
    Outline,       ///< The numbers of results and of regions.
  };

  struct Entry {
    const Operation* counterpart = nullptr;
    std::size_t fingerprint = 0;
    bool is_moved = false;
  };

  Entry& entry(const Operation& op) const;
  std::size_t key(const Operation& op, Likeness likeness) const;
  void pair(const Operation& a, const Operation& b);
  void pair_by_key(OpSpan a, OpSpan b, FunctionRef<std::size_t(const Operation&)> key_of);

  void match_blocks(const Block& a, const Block& b);
  void align(OpSpan a, OpSpan b, Likeness likeness);
  void match_floating_ops(OpSpan a, OpSpan b);
  void match_through_users(bool must_be_equal);

  const Program& before_;
  mutable std::vector<Entry> before_entries_;
  mutable std::vector<Entry> after_entries_;
};

/// Whether the op is a constant or a parameter, whose place in the program does not count.
bool is_floating(const Operation& op);

}  // namespace pirkit::comparison
