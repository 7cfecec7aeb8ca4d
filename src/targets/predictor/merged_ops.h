// The predictor merges equal ops, also where one of them is in a region.
#pragma once

#include <unordered_map>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit::predictor {

/// Counts the readers that each value has once the predictor has merged equal ops. Values that
/// merely hash alike count together, which costs a needless copy at worst.
class Readers {
 public:
  explicit Readers(const Program& program);

  std::uint64_t hash_of(const Value* value) const;
  bool are_several(const Value& value) const;

  /// Takes in an op that is new, or whose operands have changed.
  void add(const Operation& op);

 private:
  std::vector<std::uint64_t> hashes_;  // By value id.
  std::unordered_map<std::uint64_t, int> counts_;
};

/// The predictor replaces a list in a region by an equal one from outside. It then frees the
/// elements before the region runs. A copy of one element makes the two lists differ.
void keep_lists_in_their_blocks(Program& program);

/// The predictor finds only one of the outputs that equal ops give. Chains of copies differ in
/// their length.
void keep_outputs_apart(Program& program);

}  // namespace pirkit::predictor
