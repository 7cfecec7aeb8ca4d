#pragma once

#include <optional>

#include "convert/onnx/node.h"

namespace pirkit::onnx {

/// The dimensions of a node's first result. Nothing if even the rank is not known.
using Shape = std::optional<Ints>;
using ShapeRule = Shape(const Node&);

/// For an op that changes shapes. Null for any other.
ShapeRule* find_shape_rule(const Node& node);

/// The sizes in an integer vector, with kDynamic for those that are not constant.
Shape sizes_in(Term vector);

/// Throws if two static sizes do not fit.
Ints broadcast(Ints a, Ints b);

}  // namespace pirkit::onnx
