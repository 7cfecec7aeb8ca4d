// The `onnx` clauses of the op records, and those of a profile. docs/reference/records/onnx.md
// describes them.
#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// Whether a region of the op yields an omitted value, which ONNX cannot do.
bool body_leaves_a_value_out(const Operation& op);
/// The rewrites that the op's `onnx rewrite` clause names. None if it leaves a value out.
std::span<const Rewrite> rewrites_for(const Profile& profile, const Operation& op);
/// Refuses unless the op has a rule for the graph's opset, or needs none.
void require_rule(Graph& g, const Operation& op);
/// What the rule builds. Nothing if the op can be written as it is.
Exprs apply_rule(Graph& g, const OpView& op);
/// From which opset on the op has a rule.
std::optional<int> lowest_opset(const Profile& profile, Context& context, const OpDef& def);
/// Throws if such a clause of the record is wrong.
void check_rules(const Profile& profile, Context& context, const OpDef& def);

}  // namespace pirkit::onnx
