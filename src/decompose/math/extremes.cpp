#include "decompose/math/extremes.h"

#include "decompose/forms.h"

namespace pirkit {
namespace {

/// How many ops may lie between a layer and an op that looks at its channels.
constexpr int kMostOpsAfterLayer = 8;

/// Whether each result along `axis` is computed from the same elements of the first operand.
bool mixes_along(Expr y, std::int64_t axis) {
  if (const auto op = producer(y, {"softmax", "log_softmax"}))
    return y.axis(op->integer("axis")) == axis;
  if (const auto op = producer(y, {"matmul"}))
    return (*op)["y"].constant() && (*op)["y"].rank() == 2 && axis == y.rank() - 1;
  const std::optional<OpView> op = producer_with(y, "convolution");
  return op && (*op)["filter"].constant() && axis == 1 && !has_channels_last(*op) &&
         op->integer("groups") == 1;
}

/// The producer of `y`, if a line along `axis` that is all NaN, or free of NaN, stays so in it.
std::optional<OpView> keeper_of_nan(Expr y, std::int64_t axis) {
  std::optional<OpView> op = producer(y, {"add", "subtract", "multiply", "divide"});
  if (op) return (*op)["y"].constant() && op->input().rank() == y.rank() ? op : std::nullopt;
  op = producer(y, {"bilinear_interp", "nearest_interp", "bicubic_interp"});
  if (op) return axis < 2 && !has_channels_last(*op) ? op : std::nullopt;
  return producer(y, {"cast", "scale", "sigmoid", "tanh", "transpose"});
}

}  // namespace

bool has_no_lone_nan(Expr x, std::int64_t axis) {
  for (int i = 0; i < kMostOpsAfterLayer; ++i) {
    if (!is_float(x.dtype()) || x.size(axis) == 1 || mixes_along(x, axis)) return true;
    const std::optional<OpView> op = keeper_of_nan(x, axis);
    if (!op) return false;
    if (op->is("transpose")) axis = x.axis(op->ints("perm").at(axis));
    x = op->input();
  }
  return false;
}

}  // namespace pirkit
