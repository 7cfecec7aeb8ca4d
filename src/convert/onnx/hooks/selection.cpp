#include "convert/onnx/hooks/selection.h"

namespace pirkit::onnx {

Term only_item(Term x) {
  if (x.size(0) == 1) return x;
  if (x.size(0) != kDynamic) {
    refuse("only a LoD tells its {} items apart, and ONNX has none", x.size(0));
  }
  // A run with more items fails on this index, where it would otherwise mix them up. A Reshape is
  // no such check, since an optimiser may work its sizes out anew.
  const Term count = shape_of(x, 0, 1);
  return gather(x, (count - 1) * count);
}

Ranked largest(Term x, Term count) {
  return top_k(x, count, -1, true);
}

Term ascending_order(Term keys) {
  return top_k(keys, dim(keys, 0), 0, false).indices;
}

Term positions_of(Term mask) {
  return squeeze(assume(apply("NonZero", flatten(mask)), {1, kDynamic}), {0});
}

Term count_true(Term mask) {
  return cast(reduce_sum(cast(mask, DType::I32), {-1}), DType::I64);
}

Term round_half_away(Term x) {
  const Term is_tie = x - floor(x) == 0.5;
  return where(is_tie, x + apply("Sign", x) * 0.5, apply("Round", x));
}

}  // namespace pirkit::onnx
