#include <algorithm>
#include <array>

#include "passes/fold/reshapes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"

namespace pirkit {
namespace {

constexpr std::array kReshapes = {"reshape", "flatten", "squeeze", "unsqueeze"};

bool looks_the_same(const Value* a, const Value* b, const KnownShapes& shapes) {
  const ValueShape* first = shapes.tensor(a);
  const ValueShape* second = shapes.tensor(b);
  return first && second && first->dtype == second->dtype && first->dims == second->dims;
}

bool equals(Attribute number, double value) {
  return number.is_real() && number.as_double() == value;
}

/// Whether every element of `value` is `number`, which is 0 or 1 and so survives any cast.
bool is_all(const Rewriter& rewriter, const Value* value, double number) {
  if (const Operation* cast = rewriter.producer(value, "cast")) value = cast->operand(0);
  if (const Operation* like = rewriter.producer(value, "full_like")) value = like->operand(1);
  if (const Operation* fill = rewriter.producer(value, "full_with_tensor"))
    value = fill->operand(0);
  const Operation* full = rewriter.producer(value, "full");
  return full && equals(full->attr("value"), number);
}

// Ops that may return their operand.

Replacement drop(Rewriter&, Operation& op, const KnownShapes&) {
  return {op.operand(0)};
}

/// For an op that changes no element unless it changes the dtype or the shape.
Replacement drop_if_same_type(Rewriter&, Operation& op, const KnownShapes& shapes) {
  if (!looks_the_same(op.operand(0), op.result(), shapes)) return {};
  return {op.operand(0)};
}

Replacement drop_whole_strided_slice(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  const std::optional<Ints> strides = constant_ints(operand(op, "strides"));
  if (!strides || std::ranges::count(*strides, 1) != std::ssize(*strides)) return {};
  return drop_if_same_type(rewriter, op, shapes);
}

Replacement drop_empty_padding(Rewriter&, Operation& op, const KnownShapes&) {
  const std::optional<Ints> paddings =
      op.is("pd_op.pad") ? op.attr("paddings").as_ints() : constant_ints(operand(op, "paddings"));
  if (!paddings || std::ranges::count(*paddings, 0) != std::ssize(*paddings)) return {};
  return {op.operand(0)};
}

Replacement drop_unit_scale(Rewriter& rewriter, Operation& op, const KnownShapes&) {
  if (!equals(op.attr("bias"), 0) || !is_all(rewriter, operand(op, "scale"), 1)) return {};
  return {op.operand(0)};
}

Replacement drop_first_power(Rewriter&, Operation& op, const KnownShapes&) {
  if (!equals(op.attr("y"), 1)) return {};
  return {op.operand(0)};
}

/// `x + 0`, `1 * x` and the like, unless the constant broadcasts `x`.
Replacement drop_neutral_operand(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  const bool commutes = op.is("pd_op.add") || op.is("pd_op.multiply");
  const double neutral = op.is("pd_op.add") || op.is("pd_op.subtract") ? 0 : 1;
  for (std::size_t kept = 0; kept < (commutes ? 2 : 1); ++kept) {
    if (is_all(rewriter, op.operand(1 - kept), neutral) &&
        looks_the_same(op.operand(kept), op.result(), shapes)) {
      return {op.operand(kept)};
    }
  }
  return {};
}

/// The rewriter offers only a dropout that is not random.
Replacement drop_dropout(Rewriter& rewriter, Operation& op, const KnownShapes&) {
  if (result(op, "mask")->has_uses()) return {};
  Value* x = op.operand(0);
  if (op.attr("mode").as_string() == "upscale_in_train") return {x};
  const std::optional<double> probability = constant_double(operand(op, "p"));
  if (!probability) return {};
  const float kept = 1.0F - static_cast<float>(*probability);
  return {rewriter.op("scale", {x}, {{"scale", kept}}, {op.result()->type()}).result()};
}

Replacement drop_join_of_one(Rewriter& rewriter, Operation& op, const KnownShapes&) {
  const Operation* combine = rewriter.producer(op.operand(0), "builtin.combine");
  if (!combine || combine->num_operands() != 1) return {};
  return {combine->operand(0)};
}

Replacement take_combined_values(Rewriter& rewriter, Operation& op, const KnownShapes&) {
  const Operation* combine = rewriter.producer(op.operand(0), "builtin.combine");
  if (!combine || std::ranges::count(combine->operands(), nullptr) > 0) return {};
  if (op.is("builtin.slice")) return {combine->operand(op.attr("index").as_int())};
  return combine->operands().to_vector();
}

// Chains.

/// A `squeeze` keeps an axis whose size is not 1 at run time. A `reshape` cannot express that.
bool squeezes_a_dynamic_size(const Operation& op, const KnownShapes& shapes) {
  const auto dynamic_sizes = [&](const Value* value) {
    return std::ranges::count(to_sizes(shapes.of(*value).dims), kDynamic);
  };
  return op.is("pd_op.squeeze") && dynamic_sizes(op.operand(0)) != dynamic_sizes(op.result());
}

Replacement join_reshapes(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  const Operation* inner = nullptr;
  for (const std::string_view name : kReshapes) {
    if (!inner) inner = rewriter.producer(op.operand(0), name);
  }
  if (!inner || squeezes_a_dynamic_size(op, shapes)) return {};
  Value* source = inner->operand(0);
  if (looks_the_same(source, op.result(), shapes)) return {source};
  if (!inner->result()->sole_user()) return {};

  // A constant target can be kept, unless a 0 in it copies a size from the inner op's result.
  std::optional<Ints> target = op.is("pd_op.reshape") ? constant_ints(op.operand(1)) : std::nullopt;
  if (!target || std::ranges::count(*target, 0) > 0) target = constant_target(op, *source, shapes);
  if (!target) return {};
  return {build_reshape(rewriter, op, source, *target)};
}

/// With every axis counted from the front; nothing if it is no permutation.
std::optional<Ints> permutation_of(const Operation& transpose) {
  Ints axes = transpose.attr("perm").as_ints();
  std::vector<bool> seen(axes.size());
  for (std::int64_t& axis : axes) {
    if (axis < 0) axis += std::ssize(axes);
    if (axis < 0 || axis >= std::ssize(axes) || seen[axis]) return std::nullopt;
    seen[axis] = true;
  }
  return axes;
}

Replacement join_transposes(Rewriter& rewriter, Operation& op, const KnownShapes&) {
  std::optional<Ints> axes = permutation_of(op);
  if (!axes) return {};
  if (std::ranges::is_sorted(*axes)) return {op.operand(0)};
  const Operation* inner = rewriter.producer(op.operand(0), "transpose");
  const std::optional<Ints> first = inner ? permutation_of(*inner) : std::nullopt;
  if (!first || first->size() != axes->size()) return {};
  for (std::int64_t& axis : *axes) {
    axis = (*first)[axis];
  }
  const Type type = op.result()->type();
  return {rewriter.op("transpose", {inner->operand(0)}, {{"perm", *axes}}, {type}).result()};
}

bool holds_every_value(DType wide, DType narrow) {
  const auto is_signed = [](DType dtype) { return dtype >= DType::I8 && dtype <= DType::I64; };
  if (narrow == DType::Bool) return is_integer(wide) || is_float(wide);
  const bool is_same_kind =
      is_float(narrow) ? is_float(wide) : is_integer(narrow) && is_signed(wide);
  return is_same_kind && size_of(wide) > size_of(narrow);
}

Replacement join_casts(Rewriter& rewriter, Operation& op, const KnownShapes& shapes) {
  const Operation* inner = rewriter.producer(op.operand(0), "cast");
  const ValueShape* source = inner ? shapes.tensor(inner->operand(0)) : nullptr;
  if (!source || !holds_every_value(inner->attr("dtype").as_dtype(), source->dtype)) return {};
  const Type type = op.result()->type();
  return {rewriter.op("cast", {inner->operand(0)}, {{"dtype", op.attr("dtype")}}, {type}).result()};
}

}  // namespace

void remove_identities_with(Program& program, KnownShapes& shapes) {
  std::vector<ShapePattern> patterns = {
      {"assign", drop},
      {"share_data", drop},
      {"cast", drop_if_same_type},
      {"expand", drop_if_same_type},
      {"expand_as", drop_if_same_type},
      {"pirkit.sum_to", drop_if_same_type},
      {"tile", drop_if_same_type},
      {"slice", drop_if_same_type},
      {"strided_slice", drop_whole_strided_slice},
      {"pad", drop_empty_padding},
      {"pad3d", drop_empty_padding},
      {"scale", drop_unit_scale},
      {"pow", drop_first_power},
      {"add", drop_neutral_operand},
      {"subtract", drop_neutral_operand},
      {"multiply", drop_neutral_operand},
      {"divide", drop_neutral_operand},
      {"dropout", drop_dropout},
      {"concat", drop_join_of_one},
      {"add_n", drop_join_of_one},
      {"builtin.split", take_combined_values},
      {"builtin.slice", take_combined_values},
      {"transpose", join_transposes},
      {"cast", join_casts},
  };
  for (const std::string_view name : kReshapes) {
    patterns.push_back({name, drop_if_same_type});
    patterns.push_back({name, join_reshapes});
  }
  apply_patterns(program, shapes, patterns);
}

}  // namespace pirkit
