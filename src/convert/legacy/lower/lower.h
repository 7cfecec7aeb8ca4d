#pragma once

// From PIR to the legacy format. docs/records/lower.md describes the steps and the clauses.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/program_desc/program_desc.h"
#include "pirkit/ir/program.h"
#include "pirkit/ops/op_def.h"

namespace pirkit::legacy {

/// What is to run the ProgramDesc.
enum class Runtime : std::uint8_t { Paddle, OpenVino, Lite };

/// "Paddle 2.6" and the like.
std::string_view runtime_name(Runtime runtime);

/// For a program of Paddle 3, before `lower`: makes `max` and `min` give a NaN that they meet, and
/// casts to bf16 round to the nearest.
void spell_out_newer_meanings(Program& program);

/// Rewrites `program` into what `runtime` takes, and spells that in legacy ops. Throws one error
/// that lists every op that stands in the way.
ProgramDesc lower(Program& program, Runtime runtime);

/// The variables that the weights file holds, in its order.
std::vector<std::string> stored_variables(const ProgramDesc& desc);

/// Whether the op can be written for `runtime`, at least with some attributes.
bool has_form(Context& context, const OpDef& def, Runtime runtime);

/// Parses every `lower`, `openvino` and `lite` clause, and throws at the first that is malformed.
void lint_forms(Context& context);

}  // namespace pirkit::legacy
