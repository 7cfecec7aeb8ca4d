#pragma once

#include <cstddef>

#include "pirkit/ir/operation.h"

namespace pirkit {

/// Counts the tensors that ops take and give in lists. A list is written down once, however many
/// ops read it, so without a limit the work would grow as the square of a program's size.
class ListTally {
 public:
  /// Throws once the ops so far are past the limit.
  void add(const Operation& op);

 private:
  std::size_t count_ = 0;
};

}  // namespace pirkit
