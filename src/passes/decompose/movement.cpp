// Ops that only move elements about, in reshapes, slices and gathers.

#include <algorithm>
#include <array>

#include "passes/decompose/decompose.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit {
namespace {

bool is_channel_last(const Operation& op) {
  return op.has_attr("data_format") && op.attr("data_format").as_string() == "NHWC";
}

/// The operand of an op on images, with its channels on axis 1.
Expr image_of(OpBuilder& b, const Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.rank() != 4) refuse("it needs a tensor of rank 4");
  return is_channel_last(op) ? x.move_axis(3, 1) : x;
}

Values as_given(Expr image, const Operation& op) {
  return {is_channel_last(op) ? image.move_axis(1, 3) : image};
}

Values pixel_shuffle_as_transpose(OpBuilder& b, Operation& op) {
  const Expr x = image_of(b, op);
  const Expr factor = size_literal(b, op.attr("upscale_factor").as_int());
  const Expr channels = floor_divide(x.size(1), factor * factor);
  const Expr apart = x.reshape({x.size(0), channels, factor, factor, x.size(2), x.size(3)});
  return as_given(apart.transpose({0, 1, 4, 2, 5, 3})
                      .reshape({x.size(0), channels, x.size(2) * factor, x.size(3) * factor}),
                  op);
}

Values pixel_unshuffle_as_transpose(OpBuilder& b, Operation& op) {
  const Expr x = image_of(b, op);
  const Expr factor = size_literal(b, op.attr("downscale_factor").as_int());
  const Expr height = floor_divide(x.size(2), factor);
  const Expr width = floor_divide(x.size(3), factor);
  const Expr apart = x.reshape({x.size(0), x.size(1), height, factor, width, factor});
  return as_given(apart.transpose({0, 1, 3, 5, 2, 4})
                      .reshape({x.size(0), x.size(1) * factor * factor, height, width}),
                  op);
}

Values channel_shuffle_as_transpose(OpBuilder& b, Operation& op) {
  const Expr x = image_of(b, op);
  const Expr groups = size_literal(b, op.attr(op.has_attr("groups") ? "groups" : "group").as_int());
  const Expr apart =
      x.reshape({x.size(0), groups, floor_divide(x.size(1), groups), x.size(2), x.size(3)});
  return as_given(apart.move_axis(2, 1).reshape(x.sizes()), op);
}

Values maxout_as_max(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("axis").as_int());
  const Expr groups = size_literal(b, op.attr("groups").as_int());
  std::vector<Expr> sizes = x.sizes();
  sizes.at(axis) = floor_divide(x.size(axis), groups);
  sizes.insert(sizes.begin() + axis + 1, groups);
  return {x.reshape(sizes).reduce("max", {axis + 1}, false)};
}

Values unbind_as_split(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("axis").as_int());
  const auto* list = op.result()->type().get_if<VectorType>();
  if (!list) refuse("it gives no list");
  Value* parts = b.value("split_with_num", {x}, {{"num", list->elements.size()}, {"axis", axis}});
  return {map_tensors(b, parts, [&](Expr part, std::size_t) { return part.squeeze({axis}); })};
}

Values pad_as_concat(OpBuilder& b, Operation& op) {
  Expr x(b, op.operand(0));
  const Expr fill = Expr(b, op.operand(1)).cast(x.dtype()).reshape(Ints{});
  const Ints widths = op.attr("paddings").as_ints();
  if (std::ssize(widths) != 2 * x.rank()) refuse("it needs two paddings for each axis");
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    std::vector<Expr> parts = {x};
    for (const std::int64_t side : {0, 1}) {
      const std::int64_t width = widths[2 * axis + side];
      if (width < 0) refuse("a padding is negative");
      if (width == 0) continue;
      std::vector<Expr> sizes = x.sizes();
      sizes[axis] = size_literal(b, width);
      parts.insert(side == 0 ? parts.begin() : parts.end(), fill.expand(sizes));
    }
    x = concat(parts, axis);
  }
  return {x};
}

Values crop_as_slices(OpBuilder& b, Operation& op) {
  Expr x(b, op.operand(0));
  const std::vector<Expr> sizes = numbers_of(b, op.operand(1));
  const std::vector<Expr> offsets = numbers_of(b, op.operand(2));
  if (std::ssize(sizes) != x.rank() || sizes.size() != offsets.size()) {
    refuse("it needs a size and an offset for each axis");
  }
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    // A size of -1 takes the rest.
    const Expr rest = maximum(-sizes[axis], size_literal(b, 0)) * (x.size(axis) + 1.0);
    x = x.slice(axis, offsets[axis], offsets[axis] + sizes[axis] + rest);
  }
  return {x};
}

Values expand_as_by_sizes(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (op.operand(1)) return {x.expand(Expr(b, op.operand(1)).sizes())};
  return {x.apply("expand", {{"shape", op.attr("target_shape").as_ints()}})};
}

Values broadcast_tensors_as_expand(OpBuilder& b, Operation& op) {
  std::vector<Expr> common;
  for (Value* tensor : b.split(op.operand(0))) {
    const std::vector<Expr> sizes = Expr(b, tensor).sizes();
    if (sizes.size() > common.size()) {
      common.insert(common.begin(), sizes.size() - common.size(), size_literal(b, 1));
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      Expr& size = common[common.size() - sizes.size() + i];
      size = broadcast_size(size, sizes[i]);
    }
  }
  return {map_tensors(b, op.operand(0), [&](Expr x, std::size_t) { return x.expand(common); })};
}

Values numel_as_product(OpBuilder& b, Operation& op) {
  return {product_of(b, Expr(b, op.operand(0)).sizes()).cast(DType::I64)};
}

Values triangle_as_choice(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr offset = iota(x.size(-1)).unsqueeze({0}) - iota(x.size(-2)).unsqueeze({1});
  const auto diagonal = static_cast<double>(op.attr("diagonal").as_int());
  const Expr is_kept =
      functional_name(op) == "pd_op.tril" ? offset < diagonal + 1 : offset > diagonal - 1;
  return {where(is_kept.expand(x.sizes()), x, x.constant(0))};
}

Values sequence_mask_as_comparison(OpBuilder& b, Operation& op) {
  const Expr lengths = Expr(b, op.operand(0)).cast(DType::I32);
  const Expr given = number_of(b, op.operand(1));
  const Expr width = constant_int(given).value_or(0) < 0 ? lengths.reduce("max", {}, false) : given;
  return {(iota(width) < lengths.unsqueeze({lengths.rank()})).cast(op.result()->dtype())};
}

Values repeat_interleave_as_tile(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::int64_t axis = x.axis(op.attr("axis").as_int());
  const std::int64_t repeats = op.attr("repeats").as_int();
  std::vector<Expr> sizes = x.sizes();
  sizes.at(axis) = x.size(axis) * size_literal(b, repeats);
  Ints times(sizes.size() + 1, 1);
  times[axis + 1] = repeats;
  return {x.unsqueeze({axis + 1}).apply("tile", {{"repeat_times", times}}).reshape(sizes)};
}

Values masked_select_as_gather(OpBuilder& b, Operation& op) {
  const std::vector<Value*> both =
      b.split(b.value("broadcast_tensors", {b.combine(op.operands())}));
  const Expr places = Expr(b, both.at(1)).reshape(Ints{-1}).apply("nonzero").reshape(Ints{-1});
  return {Expr(b, both.at(0)).reshape(Ints{-1}).gather(0, places)};
}

/// `index_sample` too, which takes along axis 1.
Values take_along_axis_as_gather(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr index = Expr(b, op.operand(1)).cast(DType::I32);
  const std::int64_t along = x.axis(op.has_attr("axis") ? op.attr("axis").as_int() : 1);
  if (index.rank() != x.rank()) refuse("its indices have another rank than its data");
  Expr place = from_the_front(index, x.size(along));
  Expr offset = size_literal(b, 0);
  Expr stride = size_literal(b, 1);
  for (std::int64_t axis = x.rank() - 1; axis >= 0; --axis) {
    offset =
        offset + (axis == along ? place : iota(index.size(axis)).along(axis, x.rank())) * stride;
    stride = stride * x.size(axis);
  }
  return {x.reshape(Ints{-1}).gather(0, offset.reshape(Ints{-1})).reshape(index.sizes())};
}

Values empty_as_zeros(OpBuilder& b, Operation& op) {
  const Expr zero(b, b.scalar(op.result()->dtype(), 0));
  const bool is_like = op.is("pd_op.empty_like");
  return {zero.expand(is_like ? Expr(b, op.operand(0)).sizes() : numbers_of(b, op.operand(0)))};
}

Values eye_as_comparison(OpBuilder& b, Operation& op) {
  const Expr rows = number_of(b, op.operand(0));
  const Expr given = number_of(b, op.operand(1));
  const Expr columns = constant_int(given) == -1 ? rows : given;
  return {
      equal(iota(rows).unsqueeze({1}), iota(columns).unsqueeze({0})).cast(op.result()->dtype())};
}

/// The scaling is of the gradient alone, which is an op of its own.
Values plain_embedding(OpBuilder& b, Operation& op) {
  return {b.value("embedding", op.operands(), {{"padding_idx", op.attr("padding_idx")}})};
}

}  // namespace

HookTable<Decomposition> movement_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"pixel_shuffle_as_transpose", pixel_shuffle_as_transpose},
      {"pixel_unshuffle_as_transpose", pixel_unshuffle_as_transpose},
      {"channel_shuffle_as_transpose", channel_shuffle_as_transpose},
      {"maxout_as_max", maxout_as_max},
      {"unbind_as_split", unbind_as_split},
      {"pad_as_concat", pad_as_concat},
      {"crop_as_slices", crop_as_slices},
      {"expand_as_by_sizes", expand_as_by_sizes},
      {"broadcast_tensors_as_expand", broadcast_tensors_as_expand},
      {"numel_as_product", numel_as_product},
      {"triangle_as_choice", triangle_as_choice},
      {"sequence_mask_as_comparison", sequence_mask_as_comparison},
      {"repeat_interleave_as_tile", repeat_interleave_as_tile},
      {"masked_select_as_gather", masked_select_as_gather},
      {"take_along_axis_as_gather", take_along_axis_as_gather},
      {"plain_embedding", plain_embedding},
      {"empty_as_zeros", empty_as_zeros},
      {"eye_as_comparison", eye_as_comparison},
  });
  return kHooks;
}

}  // namespace pirkit
