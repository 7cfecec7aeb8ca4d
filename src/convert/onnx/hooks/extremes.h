#pragma once

// Largest and smallest elements, where some may be NaN. ONNX leaves that to the runtime.

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// The largest finite value of a float dtype.
double largest_finite(DType dtype);

// NaN wins, as in Paddle 3. In Paddle 2 the result depends on where in a vector register it falls.
Term max_or_nan(Term x, const Ints& axes, bool keep_dims);
Term min_or_nan(Term x, const Ints& axes, bool keep_dims);

/// The place of the first largest or smallest element. NaN never wins.
Term place_of_extreme(Term x, std::int64_t axis, bool largest, bool keep_dims);

}  // namespace pirkit::onnx
