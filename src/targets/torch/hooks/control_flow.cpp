// Inputs, parameters, vectors, branches, loops and tensor arrays.

#include "pirkit/ops/access.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/torch/forms.h"

namespace pirkit::torch {
namespace {

/// Python compiles no more than 20 loops within each other.
constexpr int kMostNestedRegions = 20;

void write_nothing(Translator& /*t*/, const OpView& /*op*/) {}

void write_parameter(Translator& t, const OpView& op) {
  const Value& value = *op.operation().result();
  if (!value.type().is<TensorType>()) refuse("{} is not a dense tensor", to_string(value.type()));
  Binding binding = Binding::object(t.members().parameter(value));
  binding.parameter = &value;
  t.bind(value, binding);
}

/// The real translation binds the inputs first, so only a trial gets here with one.
void write_input(Translator& t, const OpView& op) {
  const Value& value = *op.operation().result();
  if (is_persistable(value)) return write_parameter(t, op);
  if (op.operation().parent_op()) refuse("an input cannot be inside a branch or a loop");
  if (!value.type().is<TensorType>()) refuse("{} is not a dense tensor", to_string(value.type()));
  t.give(op, "x");
}

void write_output(Translator& t, const OpView& op) {
  if (op.operation().parent_op()) refuse("an output cannot be inside a branch or a loop");
  t.give_same(op, op["x"]);
}

void write_vector(Translator& t, const OpView& op) {
  const Operation& operation = op.operation();
  if (op.is("builtin.combine")) {
    Binding list = {Binding::Kind::Parts};
    for (const Expr part : op.builder().wrap(operation.operands())) {
      list.parts.push_back(part.exists() ? t.binding(part) : Binding::object("None"));
    }
    return t.bind(*operation.result(), list);
  }
  const std::vector<Binding> parts = t.binding(op.input()).parts;
  const std::size_t first = op.is("builtin.slice") ? op.attr("index").as_int() : 0;
  if (parts.size() < first + operation.num_results())
    refuse("its operand is not a list of tensors");
  for (const Value* result : operation.results()) {
    t.bind(*result, parts[first + result->index()]);
  }
}

void check_regions(const Operation& op) {
  int depth = 0;
  for (const Operation* around = &op; around; around = around->parent_op()) {
    ++depth;
  }
  if (depth > kMostNestedRegions)
    refuse("branches and loops are nested past Python's limit of {}", kMostNestedRegions);
  for (const Value* result : op.results()) {
    if (result->has_uses() && !result->type().dense())
      refuse("it gives {}, which is not a tensor", to_string(result->type()));
  }
}

bool is_one_size(Translator& t, Expr x) {
  return x.exists() && t.is_held_as_sizes(x) && t.held_numbers(x)->size() == 1;
}

bool may_be_one_size(Expr x) {
  return x.exists() && x.has_rank() && !is_float(x.dtype()) && element_count(x.dims()) == 1;
}

/// A variable that several statements assign.
class Carried {
 public:
  Carried(Translator& t, const Value& value, bool is_number) : t_(t), is_number_(is_number) {
    const bool is_list = value.type().is<TensorArrayType>();
    const Variable::Kind object = is_list ? Variable::Kind::List : Variable::Kind::Tensor;
    id_ = t.new_variable(is_number ? Variable::Kind::Number : object, &value);
  }

  Id id() const { return id_; }
  Code code() const { return mark(Mark::Variable, id_); }
  Code code_for(Expr x) const { return is_number_ ? t_.number(x) : t_.tensor(x); }
  void hold(const Value& value) const {
    t_.bind(value, is_number_ ? Binding::numbers({code()}) : Binding::object(code()));
  }

 private:
  Translator& t_;
  bool is_number_;
  Id id_;
};

Code condition_code(Translator& t, Expr x) {
  return t.held_numbers(x) ? t.number(x) : t.tensor(x);
}

void write_branch(Translator& t, const OpView& op) {
  const Operation& choice = op.operation();
  check_regions(choice);
  Statement statement = {.kind = Statement::Kind::If, .code = condition_code(t, op.input())};
  const std::array bodies = {&statement.body, &statement.otherwise};
  const auto yielded = [&](std::size_t branch, const Value* result) {
    return op.builder().wrap(choice.body(branch).last_op()->operand(result->index()));
  };
  for (std::size_t branch = 0; branch < bodies.size(); ++branch) {
    t.within(*bodies[branch], [&] { t.translate(choice.body(branch)); });
  }
  for (const Value* result : choice.results()) {
    const bool is_number = is_one_size(t, yielded(0, result)) && is_one_size(t, yielded(1, result));
    const Carried variable(t, *result, is_number);
    variable.hold(*result);
    for (std::size_t branch = 0; branch < bodies.size(); ++branch) {
      t.within(*bodies[branch], [&] {
        t.add({Statement::Kind::Handover,
               {variable.id()},
               variable.code_for(yielded(branch, result))});
      });
    }
  }
  t.add(std::move(statement));
}

/// The condition is carried as the first value.
void write_loop(Translator& t, const OpView& op) {
  const Operation& loop = op.operation();
  check_regions(loop);
  const Exprs first = op.builder().wrap(loop.operands());
  const Exprs next = op.builder().wrap(loop.body().last_op()->operands());
  std::vector<Carried> variables;
  Body starts;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const bool is_number = i == 0 || (is_one_size(t, first[i]) && may_be_one_size(next[i]) &&
                                      first[i].type() == next[i].type());
    const Carried& variable =
        variables.emplace_back(t, i == 0 ? *loop.operand(0) : *loop.result(i - 1), is_number);
    starts.push_back({Statement::Kind::Start, {variable.id()}, variable.code_for(first[i])});
    if (i == 0) continue;
    variable.hold(*loop.body().argument(i - 1));
    variable.hold(*loop.result(i - 1));
  }
  Statement statement = {.kind = Statement::Kind::While, .code = variables.front().code()};
  t.within(statement.body, [&] {
    t.translate(loop.body());
    Statement handover = {.kind = Statement::Kind::Handover};
    std::vector<Code> values;
    for (std::size_t i = 0; i < next.size(); ++i) {
      const Code value = variables[i].code_for(next[i]);
      if (value == variables[i].code()) continue;
      handover.targets.push_back(variables[i].id());
      values.push_back(value);
    }
    handover.code = join(values, ", ");
    t.add(std::move(handover));
  });
  for (Statement& start : starts) {
    t.add(std::move(start));
  }
  t.add(std::move(statement));
}

// The code never changes a list in place, so that a statement which reads one can be inlined later.

void write_array_length(Translator& t, const OpView& op) {
  t.give_numbers(op, {call("len", {t.tensor(op["x"])})});
}

void write_array_write(Translator& t, const OpView& op) {
  const std::optional<OpView> measure = producer(op["i"], {"array_length"});
  const Code items = t.tensor(op["array"]);
  const Code item = t.tensor(op["x"]);
  t.give(op, measure && measure->input().is(op["array"])
                 ? list_of({'*' + items, item})
                 : call("with_item", {items, t.number(op["i"]), item}));
}

void write_array_pop(Translator& t, const OpView& op) {
  const Code items = t.tensor(op["array"]);
  const std::int64_t index = op.integer("index");
  t.give(op, index == -1 ? items + "[:-1]"
                         : strformat("{0}[:{1}] + {0}[{2}:]", items, index, index + 1));
  t.give(*op.operation().result(1), strformat("{}[{}]", items, index));
}

void write_array_to_tensor(Translator& t, const OpView& op) {
  const Code items = t.tensor(op["x"]);
  const Code axis = std::to_string(op.integer("axis"));
  t.give(op, call(op.flag("use_stack") ? "torch.stack" : "torch.cat", {items, axis}));
  const Code lengths = strformat("[item.shape[{}] for item in {}]", axis, items);
  t.give(*op.operation().result(1), t.new_tensor("new_tensor", {lengths}, DType::I32));
}

}  // namespace

HookTable<Form> control_flow_forms() {
  return {
      {"nothing", write_nothing},
      {"parameter", write_parameter},
      {"input", write_input},
      {"output", write_output},
      {"vector", write_vector},
      {"branch", write_branch},
      {"loop", write_loop},
      {"array_length", write_array_length},
      {"array_write", write_array_write},
      {"array_pop", write_array_pop},
      {"array_to_tensor", write_array_to_tensor},
  };
}

}  // namespace pirkit::torch
