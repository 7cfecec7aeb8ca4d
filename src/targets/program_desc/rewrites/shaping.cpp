// Changes of shape. Paddle-Lite holds a value of rank 0 as one of shape [1], so an op that would
// count that axis is spelled another way.

#include <algorithm>

#include "pirkit/decompose.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// Paddle passes over an axis whose size is not 1, where OpenVINO fails.
Exprs squeeze_only_ones(const OpView& op) {
  const Expr x = op["x"];
  const std::optional<Ints> given = op.known_ints("axis");
  if (!given) return decompose(op);
  const std::int64_t rank = op.result_type().rank();
  if (given->empty() && !is_static(x.dims()))
    refuse("the rank of its result depends on a dynamic size");
  if (rank == x.rank()) return {x};
  if (rank == 0) return {reshape(x, {})};
  Ints axes = axes_or_all(x, *given);
  std::erase_if(axes,
                [&](std::int64_t axis) { return x.size(axis) != 1 && x.size(axis) != kDynamic; });
  if (x.rank() - std::ssize(axes) != rank)
    refuse("the rank of its result depends on a dynamic size");
  if (axes != *given) op.set({"axis", axes});
  return {};
}

/// Paddle-Lite finds the axes of size 1 at run time, as Paddle does.
Exprs squeeze_known_ones(const OpView& op) {
  return op.known_ints("axis") == Ints{} && !is_static(op["x"].dims()) ? Exprs()
                                                                       : squeeze_only_ones(op);
}

/// Paddle inserts the axes one after another, and OpenVINO all at once.
Exprs unsqueeze_at_final_places(const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() == 0) return {reshape(x, Ints(op.result_type().rank(), 1))};
  const Ints axes = unsqueezed_axes(op.ints("axis"), x.rank());
  return axes == op.ints("axis") && !axes.empty() ? Exprs() : Exprs{unsqueeze(x, axes)};
}

Exprs scalar_as_reshape(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  return op.input().rank() == 0 && element_count(dims) == 1 ? Exprs{reshape(op.input(), dims)}
                                                            : Exprs();
}

/// The runtimes count an empty list of sizes as none at all.
Exprs nothing_to_expand(const OpView& op) {
  return op["x"].dims() == op.result_type().dims() && is_static(op["x"].dims()) ? Exprs{op["x"]}
                                                                                : Exprs();
}

Exprs cumsum_along_an_axis(const OpView& op) {
  return op.flag("flatten") ? op.remake(flatten(op["x"]), {{"axis", 0}, {"flatten", false}})
                            : Exprs();
}

}  // namespace

RewriteTable shaping_rewrites() {
  return {
      {"squeeze_only_ones", squeeze_only_ones},
      {"squeeze_known_ones", squeeze_known_ones},
      {"unsqueeze_at_final_places", unsqueeze_at_final_places},
      {"scalar_as_reshape", scalar_as_reshape},
      {"nothing_to_expand", nothing_to_expand},
      {"cumsum_along_an_axis", cumsum_along_an_axis},
  };
}

}  // namespace pirkit::legacy
