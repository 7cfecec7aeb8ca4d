#include "import/legacy/raise/merging.h"

#include <algorithm>
#include <cmath>

#include "import/legacy/untranslated.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

Type with_dims(Context& context, Type type, Ints dims) {
  TensorType tensor{type.dtype(), std::move(dims)};
  if (type.is<TensorArrayType>()) return context.type(TensorArrayType{std::move(tensor)});
  return type.is<TensorType>() ? context.type(std::move(tensor)) : type;
}

bool is_empty_array(const Value* value) {
  return defined_by(value, "pd_op.create_array") != nullptr;
}

bool has_same_elements(Type left, Type right) {
  return left.is<TensorArrayType>() == right.is<TensorArrayType>() && left.dtype() == right.dtype();
}

/// A value that no path reads, unless the original read an undefined variable.
Value* placeholder(OpBuilder& builder, Type type) {
  if (type.is<TensorArrayType>()) {
    return builder.op("create_array", {}, {{"dtype", type.dtype()}}, {type}).result();
  }
  Ints dims = type.dims();
  std::ranges::replace(dims, kDynamic, 1);
  return builder.full(type.dtype(), dims, 0);
}

}  // namespace

bool is_typed(const Value* value) {
  return value && value->type().dense();
}

Value* read_typed(Translator& translator, Variable& variable) {
  Value* value = translator.read(variable);
  return is_typed(value) ? value : nullptr;
}

Operation& begin_regions(OpBuilder& b, std::size_t count) {
  return b.create("pirkit.unfinished", {}, {}, {}, count);
}

Operation& end_regions(OpBuilder& b, Operation& unfinished, std::string_view name,
                       ValueRange operands, ListRef<Type> types) {
  const std::size_t count = unfinished.num_regions();
  Operation& op = b.program().create_op(b.context().identifier(name), operands, types, {}, count);
  op.set_location(unfinished.location());
  b.insert(op);
  for (std::size_t i = 0; i < count; ++i) {
    op.region(i).take_blocks(unfinished.region(i));
  }
  unfinished.erase();
  return op;
}

void end_with_yield(Block& block, ValueRange values) {
  OpBuilder builder(block);
  builder.set_location(block.parent_op()->location());
  builder.yield(values);
}

Value* as_condition(OpBuilder& b, Value* value) {
  const auto is_plural = [](std::int64_t dim) { return dim > 1; };
  if (!value->type().is<TensorType>() || std::ranges::any_of(value->dims(), is_plural)) {
    fail_format("the condition must have one element, but is {}", to_string(value->type()));
  }
  return value->dtype() == DType::Bool ? value : b.value("cast", {value}, {{"dtype", DType::Bool}});
}

Type without_sizes(Context& context, Type type) {
  return with_dims(context, type, Ints(type.dims().size(), kDynamic));
}

bool is_unbound_marker(const Value* value) {
  const auto* tensor = value->type().get_if<TensorType>();
  if (!tensor || !is_float(tensor->dtype) || element_count(tensor->dims) != 1) return false;
  constexpr int kMostCopies = 8;
  for (int i = 0; i < kMostCopies && defined_by(value, "pd_op.assign"); ++i) {
    value = value->defining_op()->operand(0);
  }
  const double number = constant_double(value).value_or(0);
  const auto is_near = [&](double marker) { return std::abs(number / marker - 1) < 1e-6; };
  return is_near(1.77113e27) || is_near(1.77113e279);
}

Type merged_type(Context& context, const Value* first, const Value* second, Type declared) {
  if (!first) return second ? second->type() : declared;
  if (!second) return first->type();
  const Type left = first->type();
  const Type right = second->type();
  if (left == right) return left;
  if (is_empty_array(first) || is_unbound_marker(first)) return right;
  if (is_empty_array(second) || is_unbound_marker(second)) return left;
  if (left.rank() != right.rank()) {
    const bool right_is_declared = declared && right.rank() == declared.rank();
    return without_sizes(context, right_is_declared ? right : left);
  }
  Ints dims = left.dims();
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] != right.dims()[i]) dims[i] = kDynamic;
  }
  return with_dims(context, left, std::move(dims));
}

Value* conform(Translator& translator, Block& block, Value* value, Type type) {
  if (value && value->type() == type) return value;
  OpBuilder builder(block);
  builder.set_location(translator.builder().location());
  if (!value || is_unbound_marker(value)) return translator.provisional(placeholder(builder, type));
  if (has_same_elements(value->type(), type)) return value;
  if (is_empty_array(value) && !is_overwritten(*value)) {
    return translator.provisional(placeholder(builder, type));
  }
  // This untranslated op is provisional, so it stops a conversion only if the variable is read.
  const std::string reason = strformat("a variable is {} on one path and {} on another",
                                       to_string(value->type()), to_string(type));
  const NamedAttribute why = builder.named(kReasonAttr, translator.context().attribute(reason));
  const std::string name = std::string(kDialectPrefix) + "select_input";
  return translator.provisional(builder.create(name, {value}, {type}, {why}).result());
}

}  // namespace pirkit::legacy
