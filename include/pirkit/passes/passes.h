#pragma once

// The passes, one plain function each; docs/optimizing.md describes them. Each takes a verified
// program and keeps its meaning, its inputs, and the names and order of its outputs. A program that
// is to run in Paddle needs `isolate_storage` after the last of them.

#include "pirkit/ir/program.h"

namespace pirkit {

/// Turns in-place ops into functional ones, so that every value is fixed once it is defined. An
/// outer value that a region overwrites becomes a result of the `if` or a value that the `while`
/// carries. Ops with no functional form, such as `array_write_`, keep their names, and nothing
/// reads the value that they overwrite afterwards.
///
/// A write stays as it is if it changes a parameter, or if it depends on the path taken which other
/// values see it. `find_visible_writes` lists those.
void make_functional(Program& program);

/// The ops whose writes `make_functional` has to leave in place.
std::vector<Operation*> find_visible_writes(Program& program);

/// Removes the ops, branch results, loop values and weights on which no output or effect depends.
void eliminate_dead_code(Program& program);

/// Merges ops that are bound to give the same results.
void eliminate_common_subexpressions(Program& program);

/// Copies, with `assign`, the values that Paddle's executor would otherwise free or overwrite while
/// they are still needed: those that enter or leave a region and are used elsewhere too, and those
/// that are fetched under a second name.
void isolate_storage(Program& program);

}  // namespace pirkit
