// Complex tensors as pairs of real ones. Where the runtime has none, a `pirkit.complex_pair` holds
// the two parts until every op that reads it has been decomposed too.
#pragma once

#include "decompose/families.h"

namespace pirkit {

struct ComplexExpr {
  /// The parts of `z`. A real tensor gets zeros.
  static ComplexExpr of(Expr z);

  /// The complex tensor. The parts must have one shape.
  operator Expr() const;

  Expr real;
  Expr imaginary;
};

/// Whether an operand or a result of `op` is a complex tensor, or a list with one in it.
bool is_on_complex(const Operation& op);

/// Takes `complex:` from the start of a clause, if it is there.
bool accept_complex_label(Lexer& lexer);

}  // namespace pirkit
