#include "passes/surgery/cut.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "ops/control_flow.h"
#include "ops/storage.h"
#include "passes/surgery/inference_mode.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

class NamedValues {
 public:
  /// `purpose` is for messages.
  explicit NamedValues(const Program& program, std::string_view purpose = "cut at")
      : purpose_(purpose) {
    walk(program, [this](const Operation& op) {
      add(op.results());
      for_each_block(op, [this](const Block& block) { add(block.arguments()); });
    });
    for (const Port& output : outputs_of(program)) {
      values_[program.context().identifier(output.name)] = output.value;
    }
  }

  /// Throws unless the name is that of a tensor in the top block.
  Value* find(std::string_view name) const {
    if (name.starts_with('%') && !values_.contains(name)) name.remove_prefix(1);
    const auto found = values_.find(name);
    if (found == values_.end()) {
      fail_invalid("no value is named {}{}", quote(name), suggest(name, names()));
    }
    Value* value = found->second;
    while (const Operation* fetch = defined_by(value, "pd_op.fetch")) {
      value = fetch->operand(0);
    }
    if (const Operation* owner = value->block()->parent_op()) {
      fail_invalid("cannot {} {}: it lies in a region of {}; name a value before or after that op",
                   purpose_, quote(name), describe(outermost(*owner)));
    }
    if (!value->type().is<TensorType>()) {
      fail_invalid("cannot {} {}: it is {}, not a tensor", purpose_, quote(name),
                   to_string(value->type()));
    }
    return value;
  }

 private:
  void add(ValueRange values) {
    for (Value* value : values) {
      if (!value->name().empty()) values_.emplace(value->name(), value);
    }
  }

  std::vector<std::string_view> names() const {
    std::vector<std::string_view> all;
    all.reserve(values_.size());
    for (const auto& [name, value] : values_) {
      all.push_back(name);
    }
    return all;
  }

  std::string_view purpose_;
  std::unordered_map<std::string_view, Value*> values_;
};

/// A place to cut, and the name of the input or output that it becomes.
struct CutPoint {
  std::string name;
  Value* value;
};

std::vector<CutPoint> find_points(const NamedValues& values,
                                  const std::vector<std::string>& names) {
  std::vector<CutPoint> points;
  for (const std::string& name : names) {
    Value* value = values.find(name);
    points.push_back({port_name(name, *value), value});
    if (std::ranges::count(points, points.back().name, &CutPoint::name) > 1) {
      fail(ErrorKind::Usage, "{} is named twice in the cut", quote(name));
    }
  }
  return points;
}

/// A cut point means what its value holds where it is defined, but an in-place op may overwrite it
/// later. So this makes the program functional. That rebuilds some values, which are then found
/// again by name.
void undo_writes(Program& program, std::vector<CutPoint>& inputs, std::vector<CutPoint>& outputs) {
  if (SharedStorage(program).writes().empty()) return;
  const auto for_each_point = [&](FunctionRef<void(CutPoint&)> visit) {
    std::ranges::for_each(inputs, visit);
    std::ranges::for_each(outputs, visit);
  };
  for_each_point([](CutPoint& point) {
    while (const Operation* alias = defined_by(point.value, "pd_op.share_data")) {
      point.value = alias->operand(0);
    }
  });
  make_functional(program);
  const NamedValues values(program);
  for_each_point([&](CutPoint& point) {
    if (point.value->is_erased()) point.value = values.find(point.value->name());
  });
}

void set_outputs(Program& program, const std::vector<CutPoint>& points) {
  for (const Port& old : outputs_of(program)) {
    old.op->replace_with({old.value});
  }
  OpBuilder builder(program.body());
  for (std::size_t i = 0; i < points.size(); ++i) {
    builder.output(points[i].name, i, points[i].value);
  }
}

/// Returns the input ops, which it moves to the start of the program.
std::vector<Operation*> set_inputs(Program& program, const std::vector<CutPoint>& points) {
  const std::vector<Port> old_inputs = inputs_of(program);
  std::vector<Operation*> ops;
  OpBuilder builder(program.body());
  builder.set_insertion_at_start(program.body());
  for (const CutPoint& point : points) {
    Value* input = point.value;
    if (std::ranges::count(old_inputs, input, &Port::value) == 0) {
      input = builder.input(point.name, point.value->type());
      input->set_name(program.context().identifier(point.name));
      point.value->replace_all_uses_with(input);
    }
    ops.push_back(input->defining_op());
  }
  for (Operation* op : std::views::reverse(ops)) {
    program.body().insert(program.body().first_op(), *op);
  }
  return ops;
}

/// The name of an output that depends on `value`, in a program that has no dead ops.
std::string dependent_output(const Value& value) {
  std::unordered_set<const Operation*> reached = {value.defining_op()};
  for (const Operation* op = value.defining_op(); op; op = op->next()) {
    if (!reached.contains(op)) continue;
    if (op->is("pd_op.fetch")) return "output " + quote(op->attr("name").as_string());
    for (const Value* result : op->results()) {
      for (const Use& use : result->uses()) {
        reached.insert(&outermost(use.user()));
      }
    }
  }
  return "the rest of the program";
}

void check_inputs_suffice(const Program& program, const std::vector<Operation*>& given) {
  std::vector<Port> missing = inputs_of(program);
  std::erase_if(missing, [&](const Port& port) { return std::ranges::count(given, port.op) > 0; });
  if (missing.empty()) return;
  const std::string names = join(missing, ", ", [](const Port& port) { return quote(port.name); });
  fail_invalid("the cut leaves {} without its inputs: the given ones do not replace {}",
               dependent_output(*missing.front().value), names);
}

void check_names_differ(const std::vector<CutPoint>& points, const std::vector<Port>& other_end) {
  for (const CutPoint& point : points) {
    if (std::ranges::count(other_end, point.name, &Port::name) == 0) continue;
    fail_invalid("{} would be both an input and an output", quote(point.name));
  }
}

void renumber_feeds(const Program& program) {
  std::int32_t column = 0;
  for (const Port& input : inputs_of(program)) {
    if (input.op->is("pd_op.feed")) input.op->set_attr("col", program.context().attribute(column));
    ++column;
  }
}

/// Paddle declares some values with the wrong rank. That matters once they are inputs or outputs.
void correct_types(const Program& program, const std::vector<CutPoint>& inputs,
                   const std::vector<CutPoint>& outputs) {
  const ShapeAnalysis analysis(program, ShapeBasis::Declared);
  for (const std::vector<CutPoint>* points : {&inputs, &outputs}) {
    for (const CutPoint& point : *points) {
      point.value->set_type(analysis.type_of(*point.value));
    }
  }
}

}  // namespace

std::vector<Value*> find_values(const Program& program, const std::vector<std::string>& names,
                                std::string_view purpose) {
  const NamedValues named(program, purpose);
  std::vector<Value*> values(names.size());
  std::ranges::transform(names, values.begin(), std::bind_front(&NamedValues::find, &named));
  return values;
}

std::string port_name(const std::string& given, const Value& value) {
  return given.starts_with('%') ? std::string(value.name()) : given;
}

void cut(Program& program, const std::vector<std::string>& inputs,
         const std::vector<std::string>& outputs) {
  const NamedValues values(program);
  std::vector<CutPoint> input_points = find_points(values, inputs);
  std::vector<CutPoint> output_points = find_points(values, outputs);
  if (outputs.empty() && outputs_of(program).empty()) {
    fail_invalid("the program has no outputs, so a cut has to name some");
  }
  undo_writes(program, input_points, output_points);
  correct_types(program, input_points, output_points);

  if (!outputs.empty()) set_outputs(program, output_points);
  const std::vector<Operation*> given = set_inputs(program, input_points);
  if (!outputs.empty()) reduce_to_forward_pass(program);
  std::vector<Operation*> roots = given;
  for (const Port& output : outputs_of(program)) {
    roots.push_back(output.op);
  }
  keep_only(program, roots);

  if (!inputs.empty()) check_inputs_suffice(program, given);
  check_names_differ(input_points, outputs_of(program));
  check_names_differ(output_points, inputs_of(program));
  renumber_feeds(program);
  isolate_storage(program);
}

}  // namespace pirkit
