#pragma once

// The scale of an interpolation, which is an f32 up to Paddle 3.2 and an f64 from 3.3. The size of
// the result is the product in that width, truncated, so the nearest number of the other width can
// give another size: 10 * 0.7f is 7 as an f32, and 6.9999999 as an f64.

#include "pirkit/ir/operation.h"

namespace pirkit::versions {

/// The f64 scales with which `op` gives the sizes that the f32 values in `scales` gave.
Attribute widened_scales(const Operation& op, Attribute scales);

/// The reverse. It refuses where the input's size is known, and no f32 does the same to it. With
/// `for_every_release`, the result must also do so once Paddle 3.3 has widened it.
Attribute narrowed_scales(const Operation& op, Attribute scales, bool for_every_release);

}  // namespace pirkit::versions
