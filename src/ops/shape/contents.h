#pragma once

// Tracks the elements of small tensors, such as shapes, through the shape analysis.

#include <optional>

#include "pirkit/ir/attribute.h"
#include "pirkit/ops/value_shape.h"
#include "pirkit/support/function_ref.h"

namespace pirkit {

/// How many elements a tensor of these dimensions has, if that is few enough to follow.
std::optional<std::size_t> followed_count(ListRef<Dim> dims);

/// Unknown unless `number` is real.
Element to_element(Attribute number);

/// Unknown for a float that is not whole.
Dim as_integer(const Element& element);
/// Nothing unless it is a constant that a double holds exactly.
std::optional<double> as_real(const Element& element);
bool is_known(const Element& element);
bool surely_equal(const Element& left, const Element& right);

/// What a cast to `dtype` makes of `element`.
Element cast_element(const Element& element, DType dtype);

/// The element at `index`, to whose rank `tensor` is broadcast; unknown if that is out of range.
Element element_at(const ValueShape& tensor, ListRef<std::int64_t> index);

/// Gives `tensor` the contents `element(index)`, if it is small enough.
void fill_contents(ValueShape& tensor, FunctionRef<Element(const Ints&)> element);

/// The elements of `source` in the same order, under other dimensions.
ValueShape with_dims(const ValueShape& source, Dims dims);

/// What holds of a value that is one or the other.
ValueShape either(const ValueShape& left, const ValueShape& right);

}  // namespace pirkit
