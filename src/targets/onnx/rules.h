// The `onnx` clauses of the op records. docs/records/onnx.md describes them.
#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// The rewrites that the op's `onnx rewrite` clause names.
std::span<const Rewrite> rewrites_for(const Operation& op);
/// Refuses unless the op has a rule for the graph's opset, or needs none.
void require_rule(Graph& g, const Operation& op);
/// What the rule builds. Nothing if the op can be written as it is.
Exprs apply_rule(Graph& g, const OpView& op);
/// From which opset on the op has a rule.
std::optional<int> lowest_opset(Context& context, const OpDef& def);
/// Throws if an `onnx` clause of the record is wrong.
void check_rules(Context& context, const OpDef& def);

}  // namespace pirkit::onnx
