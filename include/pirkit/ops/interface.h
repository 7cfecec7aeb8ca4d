#pragma once

// What a program takes and gives, and what its values are called.

#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// An input, an output or a parameter.
struct Port {
  std::string name;
  Value* value;   ///< For an output, the value that is fetched.
  Operation* op;  ///< The `data`, `feed`, `fetch` or `parameter` op.
};

/// In the order in which they are fed.
std::vector<Port> inputs_of(const Program& program);

/// Moves the first input to the start of the program, so that any op may read it, and returns it.
/// Null if there is no input.
Value* hoist_first_input(Program& program);

/// In the order of their `col`.
std::vector<Port> outputs_of(const Program& program);

/// What the weights file holds: each persistable parameter or `data`, once, in the file's order.
std::vector<Port> parameters_of(const Program& program);

bool computes_gradient(const Operation& op);
/// Whether any op of the program does.
bool is_training(const Program& program);

/// Whether the program runs without weights: it sets its parameters itself, as a startup program
/// does, or it takes them from one, and computes gradients or has no outputs.
bool is_startup_or_training(const Program& program);

/// Gives each value a name that no other has. Inputs, outputs and parameters go by their own, a
/// value that has a name keeps it, and the rest are numbered by kind in program order: `conv2d_3`
/// for the fourth convolution, `topk_0.1` for a second result.
void name_values(Program& program);

}  // namespace pirkit
