// Other forms of an op, for the several targets that lack the given one or get it wrong. Each
// returns nothing if the op has that form already.
#pragma once

#include "rewrite/hooks.h"

namespace pirkit {

/// The op on an image whose channels come first, between two transposes.
Exprs channels_first(const OpView& op);

/// A normalisation with ones for an omitted scale, and zeros for an omitted bias.
Exprs with_scale_and_bias(const OpView& op);

/// An elementwise op that takes integers and gives floats, with its operand cast to float first.
Exprs integers_as_floats(const OpView& op);

/// An elementwise op whose operands "x" and "y" are first broadcast to one shape.
Exprs with_operands_broadcast(const OpView& op);

/// The op again, between casts from `narrow` to `dtype` and back.
Exprs computed_in(DType dtype, DType narrow, const OpView& op);

/// For a runtime that reuses the memory of an `if`'s result too early. It does not do so if it
/// knows the result's shape, or if a reshape with computed sizes reads the result. This adds the
/// reshapes that ensure one or the other. The `if` itself stays.
Exprs branch_results_pinned(const OpView& op);

/// A power whose exponent is one constant, for a runtime whose power of a negative number is wrong.
Exprs whole_power_as_product(const OpView& op);

/// `x[i]` is the slice from `i` to `i + 1`, in which some kernels find nothing if `i` is -1. These
/// two change the bounds of the op: the first if `i` is a constant, the second if it is not.
Exprs last_index_to_the_end(const OpView& op);
Exprs computed_index_from_the_front(const OpView& op);

RewriteTable shared_workarounds();

/// All of these, and a few more that only clauses name.
RewriteTable common_rewrites();

/// The operand "x" or "y" of a product of matrices, transposed if the op says so.
Expr oriented_factor(const OpView& op, std::string_view name);

/// `x` after an op that changes nothing, so that a runtime does not fuse its source and its reader.
Expr kept_apart(Expr x);

/// Whether the op's layout has the channels after the spatial axes.
bool has_channels_last(const OpView& op);

}  // namespace pirkit
