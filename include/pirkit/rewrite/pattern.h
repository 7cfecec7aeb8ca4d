#pragma once

#include <map>
#include <string>

#include "pirkit/passes/rewriter.h"

namespace pirkit {

/// What the names in a source pattern stand for, once it has matched.
struct Match {
  std::map<std::string, Value*, std::less<>> values;
  std::map<std::string, Attribute, std::less<>> attributes;
};

/// A rewrite that is written as two formulas (docs/reference/formulas.md), for `apply_patterns`:
///
///     pattern(context, "add(matmul(x, w, transpose_x = false, transpose_y = t), b)",
///                      "linear_v2(x, w, b, transpose_weight = t)",
///             [](const Match& match) { return match.values.at("b")->rank() == 1; })
///
/// A name in `source` matches any operand or attribute, and the same one wherever it is repeated. A
/// literal matches a constant. An attribute that is not mentioned must have its default, if it has
/// one. The operands of a commutative op match in either order. The result must have the dtype and
/// the rank of the value that it replaces. Throws if a formula is wrong.
RewritePattern pattern(Context& context, std::string source, std::string result,
                       std::function<bool(const Match&)> constraint = {});

}  // namespace pirkit
