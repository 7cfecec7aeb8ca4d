// Pools and interpolations, in the forms that the legacy ops take.

#include <algorithm>

#include "decompose/layers/interpolation.h"
#include "decompose/layers/pooling.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// If no window fits, Paddle 3 gives an empty result. Paddle 2.6 fails, and OpenVINO gives one
/// window.
Exprs some_window_fits(const OpView& op) {
  if (!slides(op) || !op.known_ints("kernel_size")) return {};
  const Window window(op);
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    if (op["x"].size(window.axis(i)) > 0 && window.count(i).integer().value_or(1) < 1)
      refuse("no window fits in its input");
  }
  return {};
}

Exprs rounded_up_pool_without_index(const OpView& op) {
  return op.flag("ceil_mode") ? pool_without_index(op) : Exprs();
}

/// Constant sizes and factors become attributes, and computed sizes a list of int32.
Exprs plain_interpolation_sizes(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Interpolation how(op);
  const Expr sizes = how.given_sizes();
  std::vector<Override> changes = {
      {"out_size", Expr()}, {"size_tensor", Expr()}, {"scale_tensor", Expr()}};
  if (!sizes.exists()) {
    if (!op.has("scale_tensor") || how.fixed_scales().empty()) return {};
    changes.emplace_back("scale", how.fixed_scales());
    return op.remake(changes);
  }
  const std::optional<Ints> known = sizes.ints();
  if (known && std::ssize(*known) == how.rank() && !op.has("scale_tensor") &&
      op.reals("scale").empty()) {
    for (std::size_t i = 0; i < known->size(); ++i) {
      changes.emplace_back(how.size_attributes()[i], (*known)[i]);
    }
    return op.remake(changes);
  }
  Exprs parts = op.has("size_tensor") ? b.parts(sizes) : Exprs{sizes};
  std::ranges::transform(parts, parts.begin(), to_index);
  op.set(op.has("size_tensor") ? Override("size_tensor", b.list(parts))
                               : Override("out_size", parts.front()));
  return {};
}

/// The runtimes have only the common forms. For a result of size 1, Paddle takes the first element
/// and they the middle one.
Exprs unusual_interpolation_as_gathers(const OpView& op) {
  const Ints& dims = op.result_type().dims();
  const bool shrinks_to_one = dims.size() > 2 && std::count(dims.begin() + 2, dims.end(), 1) > 0;
  const bool is_usual =
      !op.has("scale_tensor") && !shrinks_to_one &&
      (op.reals("scale").empty() || Interpolation(op).enlarges_by_whole_factors());
  return is_usual ? Exprs() : decompose(op);
}

}  // namespace

RewriteTable layer_rewrites() {
  return {
      {"some_window_fits", some_window_fits},
      {"rounded_up_pool_without_index", rounded_up_pool_without_index},
      {"plain_interpolation_sizes", plain_interpolation_sizes},
      {"unusual_interpolation_as_gathers", unusual_interpolation_as_gathers},
  };
}

}  // namespace pirkit::legacy
