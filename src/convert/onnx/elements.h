#pragma once

// Shape arithmetic picks short integer vectors apart and joins them again. Following each element
// back to where it came from undoes all of that.

#include <optional>
#include <vector>

#include "convert/onnx/term.h"

namespace pirkit::onnx {

/// A constant, or an element of a term that is computed in some other way.
struct Element {
  Term source;         ///< Of rank 0 or 1. `Term()` for a constant.
  std::int64_t value;  ///< The constant, or the position in `source`.

  bool is_constant() const { return !source.exists(); }
};

using Elements = std::vector<Element>;

/// Nothing unless `term` is an int32 or int64 scalar, or a short vector of a known length.
std::optional<Elements> elements_of(Term term);

/// The plainest nodes that give `elements`, with rank 0 or 1.
Term assemble(Graph& g, const Elements& elements, DType dtype, std::int64_t rank = 1);

}  // namespace pirkit::onnx
