#include "decompose/detection/regions.h"

namespace pirkit {
namespace {

/// The least height and width of a position-sensitive region, in cells.
constexpr double kLeastRegionSide = 0.1;

/// The cells that each bin of each region covers along one axis: [R, bins].
struct Bins {
  Expr first;
  Expr end;
};

Bins bins_along(const Regions& regions, std::int64_t axis, Expr from, Expr to) {
  ExprBuilder& b = from.builder();
  const std::int64_t count = axis == 2 ? regions.height : regions.width;
  const Expr start = unsqueeze(round_half_away(from) * regions.scale, {1});
  const Expr stop = unsqueeze((round_half_away(to) + 1) * regions.scale, {1});
  const Expr step = maximum(stop - start, kLeastRegionSide) / count;
  const Expr borders = cast(b.range(0, count + 1), from.dtype()) * step + start;
  const Expr inside = clip(borders, 0, cast(dim(regions.features, axis), from.dtype()));
  return {to_index(floor(narrow(inside, 1, 0, -1))), to_index(ceil(narrow(inside, 1, 1, kEnd)))};
}

/// Each bin averages a channel of its own. Its sum comes from four entries of a summed-area table,
/// which is kept in float64 since they nearly cancel.
Exprs decompose_psroi_pool(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Regions regions(op);
  const Edges edges = Edges::of(regions.boxes);
  const Bins rows = bins_along(regions, 2, edges.top, edges.bottom);
  const Bins columns = bins_along(regions, 3, edges.left, edges.right);

  const Expr padded = pad(in_float64(regions.features), {0, 0, 1, 1}, {0, 0, 0, 0});
  const Expr table = flatten(cumsum(cumsum(padded, 2), 3));
  const Expr channels = dim(padded, 1);
  const Expr channel = reshape(b.range(0, channels), {-1, regions.height, regions.width});
  const Expr plane = along_axis(regions.images, 0, 4) * channels + channel;
  const auto down = [](Expr row) { return unsqueeze(row, {1, 3}); };
  const auto across = [](Expr column) { return unsqueeze(column, {1, 2}); };
  const auto strip_above = [&](Expr row) {
    const Expr line = (plane * dim(padded, 2) + down(row)) * dim(padded, 3);
    return gather(table, line + across(columns.end)) - gather(table, line + across(columns.first));
  };

  const Expr sum = strip_above(rows.end) - strip_above(rows.first);
  const Expr area = down(rows.end - rows.first) * across(columns.end - columns.first);
  return {cast(sum / cast(maximum(area, 1), DType::F64), regions.features.dtype())};
}

}  // namespace

RewriteTable regions_decompositions() {
  return {
      {"psroi_pool", decompose_psroi_pool},
  };
}

}  // namespace pirkit
