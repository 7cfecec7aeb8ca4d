#include "targets/torch/translator.h"

#include <algorithm>

#include "passes/fold/constant_maker.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/torch/forms.h"

namespace pirkit::torch {
namespace {

/// A longer vector is a tensor, and a longer constant a buffer.
constexpr std::int64_t kMostNumbers = 12;

/// The float dtype in which the parameters and inputs have the most elements.
DType usual_float_type(const Program& program) {
  std::map<DType, std::int64_t> counts = {{DType::F32, 0}};
  for (const std::vector<Port>& ports : {parameters_of(program), inputs_of(program)}) {
    for (const Port& port : ports) {
      const TensorType* type = port.value->type().get_if<TensorType>();
      if (type && is_float(type->dtype))
        counts[type->dtype] += element_count(type->dims).value_or(1);
    }
  }
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

void resolve_parameters(Body& body, const Members& members) {
  for (Statement& statement : body) {
    statement.code = members.resolved(statement.code);
    resolve_parameters(statement.body, members);
    resolve_parameters(statement.otherwise, members);
  }
}

/// Whether `code` is one of the `views`, or a member, followed by no more than methods and indexes.
bool may_be_view(const Code& code, const std::set<Code>& views) {
  const std::size_t end = code.find_first_of(".[( ");
  const bool is_member = code.front() == static_cast<char>(Mark::Member);
  const bool is_call = end != Code::npos && code[end] == '(';
  return (is_member || views.contains(code.substr(0, end))) && !is_call &&
         !python::has_operator(code);
}

/// The marks of the variables that may share memory with a parameter or a buffer.
std::set<Code> views_of_members(const Body& body) {
  std::set<Code> views;
  for_each_statement(body, [&](const Statement& statement) {
    for (const Id target : statement.targets) {
      if (may_be_view(statement.code, views)) views.insert(mark(Mark::Variable, target));
    }
  });
  return views;
}

Variable::Kind kind_of(const Value& value) {
  return value.type().is<TensorArrayType>() ? Variable::Kind::List : Variable::Kind::Tensor;
}

}  // namespace

Script Translator::translate(Program& program, const Legalizer& legalizer) {
  Translator t(&legalizer);
  t.script_.float_type = usual_float_type(program);
  for (const Port& input : inputs_of(program)) {
    t.script_.inputs.push_back(t.new_variable(kind_of(*input.value), input.value));
    t.bind(*input.value, Binding::object(mark(Mark::Variable, t.script_.inputs.back())));
  }
  t.translate(program.body());

  ExprBuilder builder(program.body(), kCapabilities);
  const std::set<Code> views = views_of_members(t.script_.body);
  std::vector<Code> outputs;
  for (const Port& output : outputs_of(program)) {
    outputs.push_back(t.tensor(builder.wrap(output.value)));
    // The caller may change what it gets.
    if (may_be_view(outputs.back(), views)) outputs.back() += ".clone()";
  }
  t.add({.kind = Statement::Kind::Return, .code = join(outputs, ", ")});
  resolve_parameters(t.script_.body, t.members_);
  return std::move(t.script_);
}

void Translator::try_out(const OpView& op) {
  Translator(nullptr).apply_form(op);
}

void Translator::translate(const Block& block) {
  if (!legalizer_) return;
  for (Operation& op : block) {
    const bool is_given = op.num_results() > 0 && bindings_.contains(op.result());
    if (is_given) continue;
    const LayerPath outer =
        std::exchange(path_, layer_path_of(legalizer_->origin_of(op)).value_or(path_));
    translate(op);
    path_ = outer;
  }
}

void Translator::translate(Operation& op) {
  ExprBuilder builder(op, kCapabilities);
  apply_form(OpView(builder, op));
}

void Translator::apply_form(const OpView& op) {
  const Operation& operation = op.operation();
  if (operation.is("cf.yield")) return;
  for (const Value* result : operation.results()) {
    if (result->has_uses() && result->type().is<TensorType>()) dtype_literal(result->dtype());
  }
  // A constant is written where it is read.
  if (operation.num_results() == 1 && is_literal(operation.result())) {
    if (!legalizer_) literal(*operation.result());
    return;
  }
  write_form(*this, op);
  for (const Value* result : operation.results()) {
    if (result->has_uses() && !bindings_.contains(result))
      refuse("its result {} is used, and has no PyTorch form", result->index());
  }
}

Binding Translator::literal(const Value& value) {
  Operation& op = *value.defining_op();
  if (is_complex(value.dtype())) refuse("it is complex");
  const auto is_short = [](const Ints& dims) {
    return element_count(dims) == 1 || (dims.size() == 1 && dims.front() <= kMostNumbers);
  };
  if (op.is("pd_op.full") && !is_short(op.attr("shape").as_ints())) {
    ExprBuilder builder(op, kCapabilities);
    const Code fill = number(OpView(builder, op).scalar("value", value.dtype()));
    return Binding::object(
        new_tensor("new_full", {attribute_literal(op.attr("shape")), fill}, value.dtype()));
  }
  const std::optional<Tensor> tensor = literal_tensor(&value);
  if (!tensor) refuse("its values do not fit its shape");
  return is_short(tensor->dims()) ? Binding::numbers(literals_of(*tensor))
                                  : Binding::object(members_.constant(*tensor));
}

const Binding& Translator::binding(Expr x) {
  const Value& value = *x.value();
  if (bindings_.contains(&value)) return bindings_.at(&value);
  if (is_literal(&value)) {
    bind(value, literal(value));
  } else if (legalizer_) {
    translate(*value.defining_op());
  } else {
    const auto* list = value.type().get_if<VectorType>();
    Binding any = Binding::object("x");
    any.parts.resize(list ? list->elements.size() : 0, Binding::object("x"));
    bind(value, any);
  }
  return bindings_.at(&value);
}

Code Translator::tensor(Expr x) {
  if (!x.exists()) return "None";
  const Binding& held = binding(x);
  if (held.kind == Binding::Kind::Object) return held.codes.front();
  if (held.kind == Binding::Kind::Parts) return list_of(tensors(x.builder().parts(x)));
  if (x.rank() <= 1) {
    return new_tensor("new_tensor", {x.rank() == 0 ? held.codes.front() : list_of(held.codes)},
                      x.dtype());
  }
  return new_tensor("new_full", {one_or_tuple(Ints(x.rank(), 1)), held.codes.front()}, x.dtype());
}

std::vector<Code> Translator::tensors(const Exprs& list) {
  std::vector<Code> codes;
  for (const Expr x : list) {
    codes.push_back(tensor(x));
  }
  return codes;
}

const std::vector<Code>* Translator::held_numbers(Expr x) {
  const Binding& held = binding(x);
  return held.kind == Binding::Kind::Numbers ? &held.codes : nullptr;
}

bool Translator::is_held_as_sizes(Expr x) {
  if (!held_numbers(x)) return false;
  return x.dtype() == DType::Bool || x.dtype() == DType::I32 || x.dtype() == DType::I64;
}

std::optional<std::vector<Code>> Translator::numbers(Expr x) {
  if (const std::optional<Tensor> tensor = literal_tensor(x.value())) return literals_of(*tensor);
  const std::optional<OpView> joining = producer(x, {"stack", "concat"});
  if (x.type().is<VectorType>() || (joining && x.rank() == 1)) {
    std::vector<Code> all;
    for (const Expr part : x.builder().parts(joining ? (*joining)["x"] : x)) {
      const std::optional<std::vector<Code>> more = numbers(part);
      if (!more) return std::nullopt;
      all.insert(all.end(), more->begin(), more->end());
    }
    return all;
  }
  if (const std::vector<Code>* held = held_numbers(x)) return *held;
  const std::optional<std::int64_t> count = element_count(x.dims());
  if (!count || *count > kFollowedElements) return std::nullopt;
  if (*count == 1) return {{number(x)}};
  return unpack(Variable::Kind::Number, *count, tensor(flatten(x)) + ".tolist()");
}

Code Translator::number(Expr x) {
  if (x.type().is<VectorType>()) return number(x.builder().parts(x).at(0));
  const std::vector<Code>* held = held_numbers(x);
  return held ? held->at(0) : let(Variable::Kind::Number, tensor(x) + ".item()");
}

Code Translator::dtype(DType dtype) const {
  return dtype == script_.float_type ? strformat("{}.dtype", kLike) : dtype_literal(dtype);
}

Code Translator::new_tensor(std::string_view method, std::vector<Code> arguments,
                            DType dtype) const {
  if (dtype != script_.float_type) arguments.push_back(keyword("dtype", dtype_literal(dtype)));
  return call(strformat("{}.{}", kLike, method), arguments);
}

Code Translator::create(std::string_view function, std::vector<Code> arguments, DType dtype) const {
  arguments.push_back(keyword("dtype", this->dtype(dtype)));
  arguments.push_back(strformat("device={}.device", kLike));
  return call(function, arguments);
}

Id Translator::new_variable(Variable::Kind kind, const Value* value) {
  script_.variables.push_back({kind, value ? value->name().str() : std::string_view()});
  return script_.variables.size() - 1;
}

void Translator::add(Statement statement) {
  statement.path = path_;
  body_->push_back(std::move(statement));
}

Code Translator::let(Variable::Kind kind, Code code) {
  const Id id = new_variable(kind);
  add({.targets = {id}, .code = std::move(code)});
  return mark(Mark::Variable, id);
}

std::vector<Code> Translator::unpack(Variable::Kind kind, std::size_t count, Code code) {
  if (count == 1) return {let(kind, code + "[0]")};
  Statement statement = {.code = std::move(code)};
  std::vector<Code> items;
  for (std::size_t i = 0; i < count; ++i) {
    items.push_back(mark(Mark::Variable, statement.targets.emplace_back(new_variable(kind))));
  }
  if (count > 0) add(std::move(statement));
  return items;
}

void Translator::within(Body& body, FunctionRef<void()> write) {
  Body* outer = std::exchange(body_, &body);
  write();
  body_ = outer;
}

void Translator::bind(const Value& result, Binding binding) {
  bindings_.emplace(&result, std::move(binding));
}

void Translator::give(const Value& result, Code code) {
  const Id id = new_variable(kind_of(result), &result);
  add({.targets = {id}, .code = std::move(code)});
  bind(result, Binding::object(mark(Mark::Variable, id)));
}

void Translator::give_each(const OpView& op, std::size_t count, Code code) {
  const std::vector<Code> items = unpack(Variable::Kind::Tensor, count, std::move(code));
  for (std::size_t i = 0; i < count; ++i) {
    bind(*op.operation().result(i), Binding::object(items[i]));
  }
}

void Translator::give_numbers(const OpView& op, const std::vector<Code>& codes) {
  std::vector<Code> held;
  for (const Code& code : codes) {
    const bool is_computed = code.find_first_of(" ([") != Code::npos;
    held.push_back(is_computed ? let(Variable::Kind::Number, code) : code);
  }
  bind(*op.operation().result(), Binding::numbers(std::move(held)));
}

void Translator::give_call(const Value& result, const Code& layer,
                           const std::vector<Code>& arguments) {
  for_each_mark(layer, Mark::Member, [&](Id id) {
    std::string_view& name = script_.members[id].value_name;
    if (name.empty()) name = result.name().str();
  });
  give(result, call(layer, arguments));
}

}  // namespace pirkit::torch
