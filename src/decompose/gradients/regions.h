// The gradients of `if` and `while`. Each computes the body once more, and differentiates that.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// What a loop records for its gradient.
struct Tape {
  /// A value of the body, and the result of the loop that has an element of it for each trip.
  struct Track {
    Value* recorded;
    Value* array;
  };

  Operation* loop;
  std::size_t carried_count;     ///< How many values the loop carried before it recorded.
  std::vector<Operation*> body;  ///< The ops that it had then, without the yield.
  Value* trip_count;
  std::vector<Track> tracks;
};

/// Puts a loop that records in the place of `loop`.
Tape record_trips(Operation& loop, const Capabilities& capabilities);

// Each gives the gradients of the op's operands, and then those of the `captured` values, which its
// regions read. `gradients` are those of its results.
Exprs branch_gradients(const OpView& choice, ValueRange captured, const Exprs& gradients);
Exprs loop_gradients(ExprBuilder& b, const Tape& tape, ValueRange captured, const Exprs& gradients);

}  // namespace pirkit
