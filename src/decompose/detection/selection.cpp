#include "decompose/detection/selection.h"

#include <cmath>
#include <limits>

namespace pirkit {

void require_one_sequence(const ExprBuilder& builder) {
  if (!builder.capabilities().takes_one_sequence)
    refuse("it goes by a LoD, and the runtime has no such op");
}

Expr only_item(Expr x) {
  if (x.size(0) == 1) return x;
  require_one_sequence(x.builder());
  if (x.size(0) != kDynamic)
    refuse("only a LoD tells its {} items apart, and the target has none", x.size(0));
  // A run with more items fails on this index, where it would otherwise mix them up. A reshape is
  // no such check, since an optimiser may work its sizes out anew.
  const Expr count = shape_of(x, 0, 1);
  return gather(x, (count - 1) * count);
}

Ranked largest(Expr x, Expr count) {
  return stable_top_k(x, count, -1, true);
}

Expr ascending_order(Expr keys) {
  return stable_top_k(keys, dim(keys, 0), 0, false).indices;
}

float next_float(double threshold) {
  const float raised = std::nextafter(static_cast<float>(threshold), HUGE_VALF);
  return std::fpclassify(raised) == FP_SUBNORMAL ? std::numeric_limits<float>::min() : raised;
}

Expr count_true(Expr mask) {
  return to_index(reduce_sum(cast(mask, DType::I32), {-1}));
}

}  // namespace pirkit
