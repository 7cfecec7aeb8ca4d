// Building one node: checking it against its record, and settling its dtypes.

#include <algorithm>

#include "convert/onnx/dialect.h"
#include "convert/onnx/shapes.h"
#include "convert/onnx/simplify.h"
#include "convert/onnx/substitutes.h"
#include "convert/onnx/vocabulary.h"
#include "ops/bad_edit.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::onnx {

/// A node that is asked for.
struct Request {
  std::string_view name;
  ListRef<Input> inputs;
  ListRef<Setting> attributes;
  std::size_t num_results;
};

namespace {

/// The dtype that the operands give each type variable.
using Bindings = std::map<std::string_view, DType>;

Bindings bind_variables(const Request& request, const Form& form) {
  Bindings bindings;
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Term* term = request.inputs[i].term();
    if (!term || !term->exists()) continue;
    DType& dtype = bindings.try_emplace(form.inputs.at(i), term->dtype()).first->second;
    dtype = promote(dtype, term->dtype());
  }
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Input& input = request.inputs[i];
    if (input.term()) continue;
    const TypeSet& types = form.types.at(form.inputs.at(i));
    const DType dtype = types.choose(input.is_real_literal() ? DType::F32 : DType::I64);
    bindings.try_emplace(form.inputs.at(i), dtype);
  }
  return bindings;
}

/// What `form` lacks for `request`, if anything.
std::optional<std::string> find_lack(const Request& request, const Form* form) {
  if (!form || !form->inputs.admits(request.inputs.size()) ||
      !form->outputs.admits(request.num_results)) {
    return std::string(request.name);
  }
  for (const Setting& attribute : request.attributes) {
    if (form->attributes.contains(attribute.name)) continue;
    return strformat("{} with {}", request.name, attribute.name);
  }
  for (const auto& [variable, dtype] : bind_variables(request, *form)) {
    const TypeSet& types = form->types.at(variable);
    const bool can_widen = request.name != "Cast" && types.fit(dtype);
    if (types.has_only_sequences() || types.has(dtype) || can_widen) continue;
    return strformat("{} on {}", request.name, long_name(dtype));
  }
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Term* term = request.inputs[i].term();
    if (!term || !term->exists()) continue;
    const TypeSet& types = form->types.at(form->inputs.at(i));
    if (term->is_sequence() ? types.has_sequences() : !types.has_only_sequences()) continue;
    return strformat("{} on a {}", request.name, term->is_sequence() ? "sequence" : "tensor");
  }
  return std::nullopt;
}

[[noreturn]] void refuse_for_lack(Graph& g, const Request& request, const Forms& forms,
                                  const std::string& lack) {
  for (int opset = g.opset() + 1; opset <= kHighestOpset; ++opset) {
    if (!find_lack(request, form_at(forms, opset))) g.require_opset(opset, lack);
  }
  for (int opset = g.opset() - 1; opset >= kLowestOpset; --opset) {
    if (find_lack(request, form_at(forms, opset))) continue;
    refuse("ONNX Runtime has no {} after opset {}", lack, opset);
  }
  refuse("ONNX Runtime has no {}", lack);
}

std::vector<NamedAttribute> make_attributes(Context& context, const Request& request,
                                            const Form& form) {
  std::vector<NamedAttribute> attributes;
  for (const Setting& setting : request.attributes) {
    Attribute value = setting.value.to_attribute(context);
    if (!value.is<DType>()) value = coerce(context, value, form.attributes.at(setting.name));
    // An empty list has no element type to be written with, and means the default.
    if (value.is<ArrayAttr>() && value.as_array().empty()) continue;
    attributes.push_back({context.identifier(setting.name), value});
  }
  std::ranges::sort(attributes, {}, [](const NamedAttribute& each) { return each.name.str(); });
  return attributes;
}

/// For a result whose type variable no operand has.
DType free_dtype(const Request& request, const TypeSet& types, const Terms& inputs,
                 ListRef<NamedAttribute> attributes) {
  for (const NamedAttribute& attribute : attributes) {
    const auto* fill = attribute.value.get_if<Scalar>();
    if (!fill && !attribute.value.is<DType>()) continue;
    const DType dtype = fill ? fill->dtype : attribute.value.as_dtype();
    if (types.has(dtype) || types.has_only_sequences()) return dtype;
    refuse("ONNX Runtime has no {} to {}", request.name, long_name(dtype));
  }
  const DType like = inputs.empty() ? DType::F32 : inputs.front().dtype();
  return types.has_only_sequences() ? like : types.choose(like);
}

}  // namespace

Term Graph::op(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes) {
  return op_with_results(1, name, inputs, attributes).front();
}

Terms Graph::op_with_results(std::size_t count, std::string_view name, ListRef<Input> inputs,
                             ListRef<Setting> attributes) {
  if (count == 0) return {};
  while (!inputs.empty() && !inputs.back().exists()) {
    inputs = inputs.first(inputs.size() - 1);
  }
  const Request request = {name, inputs, attributes, count};
  const Forms& forms = forms_of(builder_.context(), name);
  const Form* form = form_at(forms, opset_);
  const std::optional<std::string> lack = find_lack(request, form);
  if (!lack) return building_an_op([&] { return build(request, *form); });
  const Term other = count == 1 ? substitute(name, inputs, attributes) : Term();
  if (!other.exists()) refuse_for_lack(*this, request, forms, *lack);
  return {other};
}

Terms Graph::build(const Request& request, const Form& form) {
  const ListRef<Input> inputs = request.inputs;
  const std::size_t count = request.num_results;
  const Bindings bindings = bind_variables(request, form);
  const auto running_dtype = [&](std::string_view variable) {
    return form.types.at(variable).fit(bindings.at(variable)).value_or(bindings.at(variable));
  };

  Terms operands;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Term* term = inputs[i].term();
    const bool is_as_given = term && (!term->exists() || term->is_sequence());
    operands.push_back(is_as_given ? *term : constant(inputs[i], running_dtype(form.inputs.at(i))));
  }

  Context& context = builder_.context();
  const std::vector<NamedAttribute> attrs = make_attributes(context, request, form);
  std::vector<Type> types;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view variable = form.outputs.at(i);
    const TypeSet& allowed = form.types.at(variable);
    const DType dtype = bindings.contains(variable) ? running_dtype(variable)
                                                    : free_dtype(request, allowed, operands, attrs);
    const bool is_sequence =
        allowed.has_only_sequences() || (allowed.has_sequences() && operands.at(0).is_sequence());
    types.push_back(is_sequence ? context.type(TensorArrayType{{dtype}})
                                : context.type(ElementType{dtype}));
  }

  Terms results = simplified(create(request.name, operands, types, attrs));
  for (std::size_t i = 0; i < count; ++i) {
    // A variable that is named after its one dtype ties no result to an operand.
    const auto asked = bindings.find(form.outputs.at(i));
    if (asked == bindings.end() || dtype_from_short_name(asked->first)) continue;
    results[i] = cast(results[i], asked->second);
  }
  return results;
}

Terms Graph::simplified(Operation& op) {
  const Node node(*this, op);
  infer_shapes(node);
  Term simpler = fold(node);
  // The nodes of a rewrite are as plain as they get, and rewriting them would never end.
  if (!simpler.exists() && !std::exchange(is_rewriting_, true)) {
    simpler = rewrite(node);
    is_rewriting_ = false;
  }
  if (!simpler.exists()) return results_of(op);
  if (!simpler.has_rank() || simpler.value()->id() > op.result()->id())
    assume(simpler, node.output().dims());
  op.erase();
  return {simpler};
}

}  // namespace pirkit::onnx
