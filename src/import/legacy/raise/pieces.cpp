#include "import/legacy/raise/pieces.h"

#include <algorithm>

namespace pirkit::legacy {

Expr sizes_along(Expr x, const Ints& axes) {
  return gather(apply("shape64", x), axes);
}

Expr as_int_vector(Expr list) {
  if (const std::optional<Ints> known = list.ints())
    return list.builder().constant(*known, DType::I64);
  Exprs parts = list.has_rank() ? Exprs{list} : list.builder().parts(list);
  std::ranges::transform(parts, parts.begin(), flatten);
  return cast(concat(parts, 0), DType::I64);
}

Expr with_lod_of(Expr x, Expr source) {
  return apply("lod_reset", {x, source}, {{"target_lod", Ints{0}}});
}

Expr lengths_of(Expr x) {
  const Expr ones = x.builder().full({sizes_along(x, {0}), 1}, 1, DType::F64);
  const Expr sums =
      apply("sequence_pool", with_lod_of(ones, x), {{"pooltype", "SUM"}, {"is_test", true}});
  return cast(reshape(sums, {-1}), DType::I64);
}

Expr with_lengths(Expr x, Expr lengths) {
  const Expr start = x.builder().constant(Ints{0}, lengths.dtype());
  return with_lod_of(x, cast(concat({start, cumsum(lengths, 0)}, 0), DType::I32));
}

}  // namespace pirkit::legacy
