#pragma once

// A LoD (level of detail) says at which row of a tensor each of several sequences starts.

#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// The operand whose LoD the op reads, as its `lod` clause says. Null if there is none.
Value* sequence_operand(const Operation& op);

/// The names of the inputs whose LoD may reach such an operand.
std::vector<std::string> sequence_inputs(const Program& program);

/// What the user of a `format` without a LoD has to know. Empty if no input needs one.
std::string one_sequence_notice(const Program& program, std::string_view format);

/// For a target whose outputs have no LoD: removes each `lod_reset`, unless some op of the program
/// reads a LoD.
void drop_unread_lods(Program& program);

}  // namespace pirkit
