#pragma once

// The passes, one plain function each; docs/guides/optimizing.md describes them. Each takes a
// verified program and keeps its meaning, its inputs, and the names and order of its outputs. Run
// them with a `PassManager` if the program is to run in Paddle.

#include <cstdint>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// What is to run the program. A 0 in the target of a `reshape` copies a size from the operand. If
/// the operand is empty, Paddle reads the 0 as the size 0, so fewer targets can become constants.
enum class RunsIn : std::uint8_t { Paddle, Onnx };

/// Turns in-place ops into functional ones, so that every value is fixed once it is defined. An
/// outer value that a region overwrites becomes a result of the `if` or a value that the `while`
/// carries. Ops with no functional form, such as `array_write_`, keep their names, and nothing
/// reads the value that they overwrite afterwards. The stacks that carry values to the gradient of
/// an `if` or a `while` become such values and arrays too.
///
/// A write stays in place if it changes a parameter, or if the values that see it depend on which
/// branches run. `find_visible_writes` lists those.
void make_functional(Program& program);

/// The ops whose writes `make_functional` has to leave in place.
std::vector<Operation*> find_visible_writes(Program& program);

/// Removes the ops, branch results, loop values and weights on which no output or effect depends.
void eliminate_dead_code(Program& program);

/// Removes all that `roots` do not depend on, inputs and ops with effects included.
void keep_only(Program& program, ListRef<Operation*> roots);

/// Merges ops that always give the same results.
void eliminate_common_subexpressions(Program& program);

/// Replaces what shape inference knows by constants, gives a `reshape` or an `expand` a constant
/// target where one serves for every input size, and computes each dynamic size once.
void fold_shapes(Program& program);

/// Computes the ops whose operands are constants, within the limits that docs/guides/optimizing.md
/// gives.
void fold_constants(Program& program);

/// Puts the branch that is taken in the place of an `if` whose condition is a constant, and removes
/// a `while` that never runs.
void fold_conditions(Program& program);

/// Removes ops that return their operand, and joins chains of reshapes, transposes and casts.
void remove_identities(Program& program);

/// The four passes above, at the cost of one shape analysis.
void simplify(Program& program, RunsIn runtime = RunsIn::Paddle);

/// Drops the values that a loop carries unchanged, and moves before it what does not depend on the
/// iteration.
void optimize_loops(Program& program);

/// Joins the linear layers that give the queries, keys and values of attention from one input.
void join_projections(Program& program);

/// Moves the scale of attention to before the heads are split, so that runtimes fuse more of it.
void arrange_attention(Program& program);

/// Folds batch norms, and constant scales and biases, into the convolution or matrix product before
/// them. The changed weights are computed when they are read.
void fold_into_weights(Program& program);

/// Merges parallel convolutions of one input, folds scales and biases into the convolution after
/// them, and joins those that are left. Run `fold_into_weights` first.
void merge_layers(Program& program);

/// Copies, with `assign`, the values that Paddle's executor would otherwise free or overwrite while
/// they are still needed: those that enter or leave a region and are used elsewhere too, and those
/// that are fetched under a second name.
void isolate_storage(Program& program);

/// Paddle 3 runs an op such as `scatter` in place if it can, even where the updates are the very
/// tensor that it overwrites. This copies the updates that may be.
void isolate_updates(Program& program);

}  // namespace pirkit
