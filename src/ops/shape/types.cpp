#include "ops/shape/types.h"

#include <algorithm>

#include "pirkit/ir/context.h"
#include "pirkit/ops/registry.h"
#include "support/text.h"

namespace pirkit {
namespace {

using Kind = ValueShape::Kind;

TensorType to_tensor_type(const ValueShape& shape, Type declared) {
  TensorType type = declared.dense() ? *declared.dense() : TensorType();
  type.dtype = shape.dtype;
  type.dims = to_sizes(shape.dims);
  return type;
}

Type part_type(Type vector, std::size_t index) {
  const auto* type = vector.get_if<VectorType>();
  return type && index < type->elements.size() ? type->elements[index] : Type();
}

/// Whether the dtype or the rank differs, or `differ(inferred, declared)` holds of a declared size.
bool departs(const ValueShape& shape, Type type,
             FunctionRef<bool(const Dim&, std::int64_t)> differ) {
  for (std::size_t i = 0; i < shape.parts.size(); ++i) {
    if (departs(shape.parts[i], part_type(type, i), differ)) return true;
  }
  const auto* tensor = type.get_if<TensorType>();
  if (!tensor || shape.kind != Kind::Tensor) return false;
  if (tensor->dtype != shape.dtype || type.rank() != shape.rank()) return true;
  for (std::size_t i = 0; i < shape.dims.size(); ++i) {
    if (tensor->dims[i] >= 0 && differ(shape.dims[i], tensor->dims[i])) return true;
  }
  return false;
}

void forget_sizes(ValueShape& shape) {
  std::ranges::fill(shape.dims, Dim());
  std::ranges::for_each(shape.parts, forget_sizes);
}

}  // namespace

ValueShape unsized(const Value& value) {
  ValueShape shape = ValueShape::of(value.type());
  forget_sizes(shape);
  return shape;
}

void take_declared_sizes(ValueShape& shape, const ValueShape& declared) {
  for (std::size_t i = 0; i < std::min(shape.parts.size(), declared.parts.size()); ++i) {
    take_declared_sizes(shape.parts[i], declared.parts[i]);
  }
  if (shape.kind != Kind::Tensor || shape.rank() != declared.rank()) return;
  for (std::size_t i = 0; i < shape.dims.size(); ++i) {
    if (!shape.dims[i].is_known()) shape.dims[i] = declared.dims[i];
  }
}

Type to_type(Context& context, const ValueShape& shape, Type declared) {
  if (shape.kind == Kind::Vector) {
    VectorType vector;
    for (std::size_t i = 0; i < shape.parts.size(); ++i) {
      vector.elements.push_back(to_type(context, shape.parts[i], part_type(declared, i)));
    }
    return context.type(std::move(vector));
  }
  if (shape.kind == Kind::Tensor && (!declared || declared.is<TensorType>())) {
    const bool is_unchanged =
        declared && declared.dtype() == shape.dtype && declared.dims() == to_sizes(shape.dims);
    return is_unchanged ? declared : context.type(to_tensor_type(shape, declared));
  }
  if (shape.kind == Kind::Array && !(declared && shape.is_empty_array)) {
    return context.type(TensorArrayType{to_tensor_type(shape, declared)});
  }
  return declared;
}

bool contradicts(const ValueShape& shape, Type type) {
  return departs(shape, type,
                 [](const Dim& dim, std::int64_t size) { return dim.constant() && dim != size; });
}

bool implies(const ValueShape& shape, Type type) {
  if (shape.kind == Kind::Other && type.is<TensorType>()) return false;
  return !departs(shape, type, [](const Dim& dim, std::int64_t size) { return dim != size; });
}

void name_unknown_sizes(ValueShape& shape, FunctionRef<Dim()> new_symbol) {
  for (ValueShape& part : shape.parts) {
    name_unknown_sizes(part, new_symbol);
  }
  if (shape.kind != Kind::Tensor) return;
  for (Dim& dim : shape.dims) {
    if (!dim.is_known()) dim = new_symbol();
  }
}

std::string with_operand_shapes(const std::string& cause, const Operation& op, ShapeLookup lookup) {
  const OpDef* def = definition(op);
  std::vector<std::string> operands;
  for (std::size_t i = 0; def && i < std::min(def->operands.size(), op.num_operands()); ++i) {
    if (!op.operand(i)) continue;
    const std::string shape = to_string(lookup(*op.operand(i)));
    operands.push_back(strformat("{} is {}", def->operands[i].name, shape));
  }
  return operands.empty() ? cause : cause + ": " + join(operands, ", ");
}

}  // namespace pirkit
