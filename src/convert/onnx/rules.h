#pragma once

// The `onnx` clauses of the op records. docs/records/onnx.md describes them.

#include <functional>
#include <optional>

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

using Rule = std::function<Results(Graph&, const SourceOp&)>;

struct Rules {
  std::map<int, Rule> by_lowest_opset;
  /// For an op with a complex operand or result. Empty if there is none.
  Rule for_complex;
  /// Whether the ordinary rule serves such an op, once for each part.
  bool by_parts = false;

  /// Null if there is none.
  const Rule* at(int opset) const;
};

const Rules& rules_of(Context& context, const OpDef& def);

/// Parses every `onnx` clause and every record of the `onnx` dialect, and throws at a faulty one.
void check_records(Context& context);

/// Takes the name of a hook, if that comes next.
Lowering* accept_hook(Lexer& lexer);

}  // namespace pirkit::onnx
