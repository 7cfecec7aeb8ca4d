#include "targets/onnx/graph.h"

#include <algorithm>
#include <map>

#include "ops/bad_edit.h"
#include "ops/shape/clause.h"
#include "ops/shape/local_shapes.h"
#include "passes/sizes.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::onnx {

/// A node that is asked for.
struct Request {
  Request(std::string_view op_name, ListRef<Input> given, ListRef<Setting> settings,
          std::size_t count)
      : name(op_name), inputs(given), attributes(settings), num_results(count) {
    while (!inputs.empty() && !inputs.back().exists()) {
      inputs = inputs.first(inputs.size() - 1);
    }
  }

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
    const Expr* x = request.inputs[i].expr();
    if (!x || !x->exists()) continue;
    DType& dtype = bindings.try_emplace(form.inputs.at(i), x->dtype()).first->second;
    dtype = promote(dtype, x->dtype());
  }
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Input& input = request.inputs[i];
    if (input.expr()) continue;
    const TypeSet& types = form.types.at(form.inputs.at(i));
    const DType dtype = types.choose(input.is_real_literal() ? DType::F32 : DType::I64);
    bindings.try_emplace(form.inputs.at(i), dtype);
  }
  return bindings;
}

/// What `request` has that goes against the runtime's own demands, if anything.
std::optional<std::string> find_unmet_demand(Context& context, const Request& request,
                                             const Form& form) {
  for (const Setting& setting : request.attributes) {
    const auto [first, end] = form.choices.equal_range(setting.name);
    if (first == end) continue;
    const Attribute value =
        coerce(context, setting.value.to_attribute(context), form.attributes.at(setting.name));
    if (std::any_of(first, end, [&](const auto& choice) { return choice.second == value; }))
      continue;
    return strformat("{} with {} = {}", request.name, setting.name, to_string(value));
  }
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Expr* x = request.inputs[i].expr();
    if (!x || !x->exists()) continue;
    if (i == 0 && x->has_rank() && (x->rank() < form.least_rank || x->rank() > form.most_rank))
      return strformat("{} on rank {}", request.name, x->rank());
    if (std::ranges::count(form.constant_operands, i) > 0 && !x->constant())
      return strformat("{} whose operand {} is computed", request.name, i);
    if (std::ranges::count(form.size_operands, i) > 0 && !depends_only_on_sizes(*x))
      return strformat("{} whose sizes depend on the data", request.name);
  }
  return std::nullopt;
}

/// What `form` lacks for `request`, if anything.
std::optional<std::string> find_lack(Context& context, const Request& request, const Form* form) {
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
    const Expr* x = request.inputs[i].expr();
    if (!x || !x->exists()) continue;
    const TypeSet& types = form->types.at(form->inputs.at(i));
    if (is_sequence(*x) ? types.has_sequences() : !types.has_only_sequences()) continue;
    return strformat("{} on a {}", request.name, is_sequence(*x) ? "sequence" : "tensor");
  }
  return find_unmet_demand(context, request, *form);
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
DType free_dtype(const Request& request, const TypeSet& types, const Exprs& inputs,
                 ListRef<NamedAttribute> attributes) {
  for (const NamedAttribute& attribute : attributes) {
    const auto* fill = attribute.value.get_if<Scalar>();
    if (!fill && !attribute.value.is<DType>()) continue;
    const DType dtype = fill ? fill->dtype : attribute.value.as_dtype();
    if (types.has(dtype) || types.has_only_sequences()) return dtype;
    refuse("ONNX has no {} to {}", request.name, long_name(dtype));
  }
  const DType like = inputs.empty() ? DType::F32 : inputs.front().dtype();
  return types.has_only_sequences() ? like : types.choose(like);
}

const OpDef& record_of(Context& context, std::string_view name) {
  const OpDef* def = OpRegistry::of(context).find(std::string("onnx.").append(name));
  if (!def) refuse("ONNX has no op {}", name);
  return *def;
}

void infer_sizes(ExprBuilder& builder, Operation& node) {
  const auto is_unranked = [](const Value* value) {
    return value && !value->type().is<TensorType>();
  };
  if (!has_shape_rule(node) || std::ranges::any_of(node.operands(), is_unranked)) return;
  assume(builder.wrap(node.result()), to_sizes(local_result_shapes(node).front().dims));
}

}  // namespace

void Graph::require_opset(int lowest, std::string_view what) {
  if (opset_ >= lowest) return;
  if (lowest > profile_.highest_opset)
    refuse("{} needs opset {}, which {} does not read", what, lowest, profile_.runtime);
  wants_higher_opset_ = true;
  refuse("{} needs opset {}", what, lowest);
}

const Form* Graph::form(Context& context, std::string_view name) {
  auto known = forms_.find(name);
  if (known == forms_.end()) {
    const OpDef& def = record_of(context, name);
    known = forms_.emplace(name, form_of(context, def, opset_, profile_)).first;
  }
  return known->second ? &*known->second : nullptr;
}

bool Graph::takes(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes) {
  Context& context = builder_->context();
  return !find_lack(context, {name, inputs, attributes, 1}, form(context, name));
}

void Graph::refuse_for_lack(const Request& request, const std::string& lack) {
  Context& context = builder_->context();
  const auto is_in = [&](int opset) {
    const std::optional<Form> other =
        form_of(context, record_of(context, request.name), opset, profile_);
    return other && !find_lack(context, request, &*other);
  };
  for (int opset = opset_ + 1; opset <= profile_.highest_opset; ++opset) {
    if (is_in(opset)) require_opset(opset, lack);
  }
  for (int opset = opset_ - 1; opset >= kLowestOpset; --opset) {
    if (is_in(opset)) refuse("{} has no {} after opset {}", profile_.runtime, lack, opset);
  }
  refuse("{} has no {}", profile_.runtime, lack);
}

Expr Graph::node(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes) {
  return node_with_results(1, name, inputs, attributes).front();
}

Exprs Graph::node_with_results(std::size_t count, std::string_view name, ListRef<Input> inputs,
                               ListRef<Setting> attributes) {
  const Request request(name, inputs, attributes, count);
  const Form* known = form(builder_->context(), name);
  if (const std::optional<std::string> lack = find_lack(builder_->context(), request, known))
    refuse_for_lack(request, *lack);
  return building_an_op([&] { return build(request, *known); });
}

Expr Graph::node_with_axes(std::string_view name, Expr x, const Ints& axes, int operand_since,
                           std::vector<Setting> attributes) {
  if (opset_ >= operand_since) return node(name, {x, axes}, attributes);
  attributes.push_back({"axes", axes});
  return node(name, {x}, attributes);
}

Expr Graph::reshape_exactly(Expr x, Expr sizes) {
  return opset_ < 14 ? node("Reshape", {x, sizes})
                     : node("Reshape", {x, sizes}, {{"allowzero", 1}});
}

Expr Graph::converted(const Input& input, DType dtype) {
  const Expr* x = input.expr();
  if (x && (!x->exists() || is_sequence(*x) || x->dtype() == dtype)) return *x;
  return x && !x->has_rank() ? node("Cast", {*x}, {{"to", dtype}})
                             : builder_->constant(input, dtype);
}

Exprs Graph::build(const Request& request, const Form& form) {
  const Bindings bindings = bind_variables(request, form);
  const auto running_dtype = [&](std::string_view variable) {
    return form.types.at(variable).fit(bindings.at(variable)).value_or(bindings.at(variable));
  };
  Exprs operands;
  for (const Input& input : request.inputs) {
    operands.push_back(
        input.exists() ? converted(input, running_dtype(form.inputs.at(operands.size()))) : Expr());
  }

  Context& context = builder_->context();
  const std::vector<NamedAttribute> attrs = make_attributes(context, request, form);
  std::vector<Type> types;
  for (std::size_t i = 0; i < request.num_results; ++i) {
    const std::string_view variable = form.outputs.at(i);
    const TypeSet& allowed = form.types.at(variable);
    const DType dtype = bindings.contains(variable) ? running_dtype(variable)
                                                    : free_dtype(request, allowed, operands, attrs);
    const bool gives_sequence =
        allowed.has_only_sequences() || (allowed.has_sequences() && is_sequence(operands.at(0)));
    types.push_back(gives_sequence ? context.type(TensorArrayType{{dtype}})
                                   : context.type(ElementType{dtype}));
  }
  Operation& made = builder_->ops().create(std::string("onnx.").append(request.name),
                                           values_of(operands), types, attrs);
  infer_sizes(*builder_, made);

  Exprs results = builder_->wrap(made.results());
  for (std::size_t i = 0; i < results.size(); ++i) {
    // A variable that is named after its one dtype ties no result to an operand.
    const auto asked = bindings.find(form.outputs.at(i));
    if (asked == bindings.end() || dtype_from_short_name(asked->first)) continue;
    results[i] = converted(results[i], asked->second);
  }
  return results;
}

}  // namespace pirkit::onnx
