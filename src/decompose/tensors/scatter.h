#pragma once

#include "decompose/families.h"

namespace pirkit {

/// What becomes of an element and an update to it.
enum class Combine : std::uint8_t { Replace, Add, Multiply, Max, Min };

/// From the name that an op gives it.
Combine parse_combine(const std::string& name);

/// `coordinates` is [..., k], and `updates` is [..., the sizes of `x`
/// from axis k on]. Coordinates may repeat, and may be negative. Of
/// several replacements, the last counts.
Expr scatter_nd(Expr x, Expr coordinates, Expr updates, Combine combine);

/// The same from scatters that only replace, for a runtime that cannot combine.
Expr scatter_nd_in_rounds(Expr x, Expr coordinates, Expr updates, Combine combine);

/// The places that `coordinates` name, once the axes of `x` that they run over are merged.
Expr row_numbers(Expr x, Expr coordinates);

using RowScatter = FunctionRef<Expr(Expr x, Expr rows, Expr updates)>;
/// Has `scatter` work on one axis of rows, with a vector of indices of which none is negative.
Expr scatter_as_rows(Expr x, Expr coordinates, Expr updates, RowScatter scatter);

/// The values that a `put_along_axis` puts, in the shape of its indices.
Expr values_to_put(const OpView& op);

/// What a `send_u_recv` or a `send_ue_recv` on these operands sends along each edge.
Expr sent_messages(const OpView& op, Expr x, Expr y);

/// `scatter_nd` for indices into the first axis.
Expr scatter_rows(Expr x, Expr rows, Expr updates, Combine combine);

}  // namespace pirkit
