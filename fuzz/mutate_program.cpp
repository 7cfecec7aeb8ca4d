#include "mutate.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit::fuzz {
namespace {

/// The records of the ops that some pass or writer looks into.
struct ConvertibleOps {
  explicit ConvertibleOps(Context& context) : defs(OpRegistry::of(context).all()) {
    std::erase_if(defs, [](const OpDef* def) { return !def->find_clause("shape"); });
  }

  std::vector<const OpDef*> defs;
};

class ProgramMutator {
 public:
  ProgramMutator(Program& program, Chooser& choose)
      : program_(program), context_(program.context()), choose_(choose) {
    walk(program, [this](Operation& op) {
      if (!op.is("pd_op.fetch")) ops_.push_back(&op);
      values_.insert(values_.end(), op.results().begin(), op.results().end());
    });
  }

  void run() {
    if (ops_.empty() || values_.empty()) return;
    Operation& op = *choose_.among(ops_);
    switch (choose_.below(16)) {
      case 0: return change_name(op);
      case 1: return fetch(*choose_.among(values_));
      case 2:
      case 3:
      case 4: return change_operand(op);
      case 5:
      case 6:
      case 7:
      case 8: return change_type(*choose_.among(values_));
      default: return change_attribute();
    }
  }

 private:
  void change_attribute() {
    std::vector<std::pair<Operation*, NamedAttribute>> candidates;
    for (Operation* op : ops_) {
      for (const NamedAttribute& attribute : op->attrs()) {
        // Nearly every op has some of these, and hardly any code reads them.
        const std::string_view name = attribute.name;
        const bool is_dull = name == "persistable" || name == "stop_gradient" || name == "place" ||
                             name == "struct_name" || op->is("pd_op.data");
        if (!is_dull || choose_.one_in(16)) candidates.emplace_back(op, attribute);
      }
    }
    if (candidates.empty()) return;
    const auto& [op, attribute] = choose_.among(candidates);
    op->set_attr(attribute.name, choose_.changed(attribute.value));
  }

  Type changed_type(Type old) {
    if (!old.is<TensorType>() || choose_.one_in(12)) {
      return choose_.one_in(4) ? Type() : choose_.among(values_)->type();
    }
    if (choose_.one_in(4)) return context_.tensor_type(choose_.dtype(), old.dims());
    return context_.tensor_type(old.dtype(), choose_.changed_dims(old.dims()));
  }

  /// Of one value, or of all that have its type, so that operands which must agree still do.
  void change_type(const Value& chosen) {
    const Type old = chosen.type();
    const Type type = changed_type(old);
    const bool changes_all = choose_.one_in(2);
    for (Value* value : values_) {
      if (value != &chosen && !(changes_all && value->type() == old)) continue;
      value->set_type(type);
      Operation& op = *value->defining_op();
      if (!type.is<TensorType>() || !(op.is("pd_op.data") || op.is("pd_op.full"))) continue;
      op.set_attr("shape", context_.attribute(IntArray{type.dims()}));
      op.set_attr("dtype", context_.attribute(type.dtype()));
    }
  }

  /// A new input, weight or constant, since what is known ahead of time takes other paths.
  Value* new_value_like(const Value* old) {
    const bool is_tensor = old && old->type().is<TensorType>();
    const Type type = is_tensor ? old->type() : context_.tensor_type(choose_.dtype(), {1});
    const std::string name = strformat("new{}", program_.value_id_limit());
    OpBuilder builder(program_.body());
    builder.set_insertion_at_start(program_.body());
    switch (choose_.below(3)) {
      case 0: return builder.input(name, type);
      case 1: return builder.parameter(name, type);
      default: return builder.full(type.dtype(), type.dims(), choose_.integer());
    }
  }

  void change_operand(Operation& op) {
    if (op.num_operands() == 0) return;
    const std::size_t index = choose_.below(op.num_operands());
    switch (choose_.below(6)) {
      case 0: return op.set_operand(index, nullptr);
      case 1:
      case 2: return op.set_operand(index, choose_.among(values_));
      default: return op.set_operand(index, new_value_like(op.operand(index)));
    }
  }

  void fetch(Value& value) {
    const std::size_t column = outputs_of(program_).size();
    OpBuilder(program_.body()).output(strformat("extra{}", column), column, &value);
  }

  /// To its in-place form, or to an op with as many operands and results.
  void change_name(Operation& op) {
    const std::string in_place = std::string(op.name()) + '_';
    if (choose_.one_in(2) && OpRegistry::of(context_).find(in_place)) return op.set_name(in_place);

    std::vector<const OpDef*> alike = context_.extension<ConvertibleOps>().defs;
    std::erase_if(alike, [&](const OpDef* def) {
      return def->operands.size() != op.num_operands() || def->results.size() != op.num_results();
    });
    if (alike.empty()) return;
    const OpDef& def = *choose_.among(alike);
    op.set_name(def.name);
    for (const AttrDef& attribute : def.attributes) {
      if (attribute.default_value) op.set_attr(attribute.name, attribute.default_value);
    }
  }

  Program& program_;
  Context& context_;
  Chooser& choose_;
  std::vector<Operation*> ops_;
  std::vector<Value*> values_;
};

}  // namespace

void mutate(Program& program, Chooser& choose) {
  ProgramMutator(program, choose).run();
}

}  // namespace pirkit::fuzz
