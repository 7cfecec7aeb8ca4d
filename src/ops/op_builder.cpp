#include "pirkit/ops/op_builder.h"

#include <algorithm>

#include "ops/bad_edit.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/infer.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

Attribute setting_or(Context& context, ListRef<Setting> settings, std::string_view name,
                     Attribute fallback) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  return found == settings.end() ? fallback : found->value.to_attribute(context);
}

void check_settings_are_declared(const OpDef& def, ListRef<Setting> settings) {
  for (const Setting& setting : settings) {
    const std::optional<std::size_t> index = def.operand_index(setting.name);
    if (def.find_attribute(setting.name) || (index && def.operands[*index].mutable_type)) continue;
    fail_invalid("{} has no attribute {}", def.name.str(), quote(setting.name));
  }
}

DType dtype_of(Attribute scalar) {
  if (const auto* tagged = scalar.get_if<Scalar>()) return tagged->dtype;
  if (scalar.is<bool>()) return DType::Bool;
  if (scalar.is<std::int32_t>()) return DType::I32;
  if (scalar.is_integral()) return DType::I64;
  if (scalar.is<float>()) return DType::F32;
  if (scalar.is<Complex<float>>()) return DType::C64;
  return scalar.is<Complex<double>>() ? DType::C128 : DType::F64;
}

Attribute elements_attribute(Context& context, const Tensor& tensor) {
  if (tensor.dtype() == DType::Bool) return context.array_attribute<bool>(tensor.to_ints());
  if (is_integer(tensor.dtype())) return context.array_attribute<std::int64_t>(tensor.to_ints());
  return context.array_attribute<double>(tensor.to_doubles());
}

}  // namespace

Value* OpBuilder::implied_operand(const ValueDef& def, ListRef<Setting> settings) {
  if (def.mutable_type) {
    const Attribute constant = setting_or(context(), settings, def.name, def.default_value);
    if (constant) return mutable_constant(constant, *def.mutable_type);
  }
  if (!def.is_optional) fail_invalid("operand {} is missing", quote(def.name));
  return nullptr;
}

std::vector<NamedAttribute> OpBuilder::attributes_for(const OpDef& def, ListRef<Setting> settings) {
  std::vector<NamedAttribute> attrs;
  attrs.reserve(def.attributes.size());
  for (const AttrDef& attr : def.attributes) {
    const Attribute given = setting_or(context(), settings, attr.name, attr.default_value);
    if (!given) fail_invalid("{} needs attribute {}", def.name.str(), quote(attr.name));
    try {
      attrs.push_back(named(attr.name, coerce(context(), given, attr.type)));
    } catch (const Error& error) {
      fail(error.kind(), "attribute {} of {}: {}", quote(attr.name), def.name.str(), error.cause());
    }
  }
  return attrs;
}

Operation& OpBuilder::op(std::string_view name, ValueRange operands, ListRef<Setting> settings,
                         ListRef<Type> result_types) {
  return building_an_op(
      [&]() -> Operation& { return build(name, operands, settings, result_types); });
}

Operation& OpBuilder::build(std::string_view name, ValueRange operands, ListRef<Setting> settings,
                            ListRef<Type> result_types) {
  const OpDef* def = OpRegistry::of(context()).find(qualified_name(name));
  if (!def) fail_invalid("op {} has no record", quote(name));
  if (def->has_fixed_values && operands.size() > def->operands.size()) {
    fail_invalid("{} takes {}", def->name.str(), count_of(def->operands.size(), "operand"));
  }
  check_settings_are_declared(*def, settings);
  const std::vector<NamedAttribute> attrs = attributes_for(*def, settings);

  std::vector<Value*> values = operands.to_vector();
  values.resize(std::max(values.size(), def->operands.size()));
  for (std::size_t i = 0; i < def->operands.size(); ++i) {
    if (!values[i]) values[i] = implied_operand(def->operands[i], settings);
  }

  std::vector<Type> types = result_types.to_vector();
  types.resize(std::max(types.size(), def->results.size()));
  Operation& made = create(def->name, values, types, attrs);
  if (!result_types.empty() || types.empty()) return made;
  try {
    infer_result_types(made);
  } catch (const Error&) {
    made.erase();
    throw;
  }
  return made;
}

Value* OpBuilder::value(std::string_view name, ValueRange operands, ListRef<Setting> settings) {
  return op(name, operands, settings).result();
}

Value* OpBuilder::full(DType dtype, const Ints& dims, const Literal& fill) {
  const Type type = context().tensor_type(dtype, dims);
  return op("full", {}, {{"shape", dims}, {"value", fill}, {"dtype", dtype}}, {type}).result();
}

Value* OpBuilder::int_array(const Ints& values) {
  const Type type = context().tensor_type(DType::I64, {std::ssize(values)});
  return op("full_int_array", {}, {{"value", values}, {"dtype", DType::I64}}, {type}).result();
}

Value* OpBuilder::constant(const Tensor& tensor) {
  if (tensor.size() == 0) return full(tensor.dtype(), tensor.dims(), 0);
  if (tensor.dtype() == DType::I64 && tensor.dims().size() == 1) return int_array(tensor.to_ints());
  const Attribute values = elements_attribute(context(), tensor);
  const ArrayAttr& elements = values.as_array();
  if (std::ranges::count(elements, elements[0]) == tensor.size()) {
    return full(tensor.dtype(), tensor.dims(), elements[0]);
  }
  const Type type = context().tensor_type(tensor.dtype(), tensor.dims());
  return op("assign_value", {},
            {{"shape", tensor.dims()}, {"dtype", tensor.dtype()}, {"values", values}}, {type})
      .result();
}

Value* OpBuilder::mutable_constant(Attribute attribute, AttrType type) {
  if (type.kind == AttrKind::IntArray) {
    return int_array(attribute.is_real() ? Ints{attribute.as_int()} : attribute.as_ints());
  }
  const Attribute number = coerce(context(), attribute, type);
  return full(dtype_of(number), {1}, number);
}

Value* OpBuilder::input(std::string_view name, Type type) {
  return op("data", {},
            {{"name", name}, {"shape", type.dims()}, {"dtype", type.dtype()}, {"place", Place{}}},
            {type})
      .result();
}

Value* OpBuilder::parameter(std::string_view name, Type type) {
  const NamedAttribute attr{context().identifier("parameter_name"),
                            context().string_attribute(name)};
  return create("builtin.parameter", {}, {type}, {attr}).result();
}

Value* OpBuilder::parameter(std::string_view name, const Tensor& weight) {
  Value* made = parameter(name, context().tensor_type(weight.dtype(), weight.dims()));
  program().weights().insert_or_assign(std::string(name), weight);
  return made;
}

Operation& OpBuilder::output(std::string_view name, std::size_t column, Value* fetched) {
  Operation& fetch = op("fetch", {fetched}, {{"name", name}, {"col", column}}, {fetched->type()});
  fetch.set_attr("persistable", context().attribute(ArrayAttr{context().attribute(true)}));
  return fetch;
}

Value* OpBuilder::combine(ValueRange values) {
  return create("builtin.combine", values, {context().type(VectorType{types_of(values)})}).result();
}

std::vector<Value*> OpBuilder::split(Value* vector) {
  if (const std::optional<ValueRange> values = combined_values(vector)) {
    if (std::ranges::count(*values, nullptr) > 0) fail_invalid("a vector leaves an element out");
    return values->to_vector();
  }
  const auto* type = vector->type().get_if<VectorType>();
  if (!type) fail_invalid("expected a vector, found {}", to_string(vector->type()));
  return create("builtin.split", {vector}, type->elements).results().to_vector();
}

Operation& OpBuilder::yield(ValueRange values) {
  return create("cf.yield", values, {});
}

Value* add_weight(Program& program, const Tensor& tensor) {
  std::string name = strformat("constant_{}", program.value_id_limit());
  while (program.weights().contains(name)) {
    name += '_';
  }
  OpBuilder top(program.body());
  top.set_insertion_at_start(program.body());
  return top.parameter(name, tensor);
}

}  // namespace pirkit
