#include "pirkit/ops/verify.h"

#include <algorithm>

#include "ops/list_tally.h"
#include "ops/upcoming.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// Paddle lets one kind of tensor stand for another, and picks the kernel by what it finds.
bool fits(Type type, const ValueDef& def) {
  const auto* vector = type.get_if<VectorType>();
  if (def.mutable_type) return vector || type.dense();
  if (def.is_list) return vector || type.is<TensorArrayType>();
  if (def.kind == ValueKind::TensorArray) return type.is<TensorArrayType>();
  return type.dense() != nullptr;
}

std::string_view kind_wanted(const ValueDef& def) {
  if (def.is_list) return "a vector";
  return def.kind == ValueKind::TensorArray ? "a tensor array" : "a tensor";
}

/// Whether a value of one type may flow to a place of the other. Shapes may differ.
bool can_flow(Type from, Type to) {
  if (!from || !to) return true;
  if (!from.dense() || !to.dense()) {
    return from.storage()->data.index() == to.storage()->data.index();
  }
  const bool dtype_unknown = from.dtype() == DType::Undefined || to.dtype() == DType::Undefined;
  return from.is<TensorArrayType>() == to.is<TensorArrayType>() &&
         (dtype_unknown || from.dtype() == to.dtype());
}

class OpVerifier {
 public:
  OpVerifier(const Operation& op, std::vector<Fault>& faults) : op_(op), faults_(faults) {}

  void run() {
    const OpDef* def = definition(op_);
    if (!def) return;
    check_attributes(*def);
    if (def->has_fixed_values) {
      check_operands(*def);
      check_results(*def);
      has_count(op_.num_regions(), 0, "region");
    } else if (op_.is("pd_op.if")) {
      check_if();
    } else if (op_.is("pd_op.while")) {
      check_while();
    } else if (op_.is("pd_op.pylayer")) {
      if (has_count(op_.num_regions(), 1, "region")) yield_of(0);
    } else if (op_.is("cf.yield")) {
      if (op_.next() || !op_.parent_op()) fault("must be the last op in the region of an op");
    } else if (op_.dialect() == "builtin") {
      check_builtin();
    }
  }

 private:
  template <class... Args>
  void fault(Pattern<Args...> pattern, const Args&... args) {
    faults_.push_back({&op_, strformat<Args...>(pattern, args...)});
  }

  bool has_count(std::size_t found, std::size_t wanted, std::string_view noun) {
    if (found != wanted) fault("has {}, expected {}", count_of(found, noun), wanted);
    return found == wanted;
  }

  bool has_values(std::size_t operands, std::size_t results) {
    return has_count(op_.num_operands(), operands, "operand") &&
           has_count(op_.num_results(), results, "result") && has_every_operand();
  }

  bool has_every_operand() {
    const bool complete = std::ranges::count(op_.operands(), nullptr) == 0;
    if (!complete) fault("an operand is missing");
    return complete;
  }

  // Signatures.

  void check_attributes(const OpDef& def) {
    for (const AttrDef& attr : def.attributes) {
      const Attribute value = op_.find_attr(attr.name);
      if (!value && !op_.has_attr(attr.name)) {
        fault("attribute {} is missing", quote(attr.name));
        continue;
      }
      if (attr.type.admits(value)) continue;
      if (value.is<double>() && may_be_wider(def, attr.name)) continue;
      fault("attribute {} must be {}, found {}", quote(attr.name), to_string(attr.type),
            to_string(value));
    }
  }

  void check_operands(const OpDef& def) {
    if (!has_count(op_.num_operands(), def.operands.size(), "operand")) return;
    for (std::size_t i = 0; i < def.operands.size(); ++i) {
      const ValueDef& wanted = def.operands[i];
      const Value* value = op_.operand(i);
      if (!value || !value->type()) {
        if (!wanted.is_optional) fault("operand {} is missing", quote(wanted.name));
      } else if (!fits(value->type(), wanted)) {
        fault("operand {} must be {}, found {}", quote(wanted.name), kind_wanted(wanted),
              to_string(value->type()));
      }
    }
  }

  // Any result may be null: gradient ops leave out what nobody asked for.
  void check_results(const OpDef& def) {
    if (!has_count(op_.num_results(), def.results.size(), "result")) return;
    if (op_.is("pd_op.feed") || op_.is("pd_op.data")) return;  // An input may be of any type.
    for (const Value* value : op_.results()) {
      const ValueDef& wanted = def.results[value->index()];
      if (!value->type() || fits(value->type(), wanted)) continue;
      fault("result {} must be {}, found {}", quote(wanted.name), kind_wanted(wanted),
            to_string(value->type()));
    }
  }

  // Structural ops.

  void check_builtin() {
    if (op_.is("builtin.parameter")) {
      has_values(0, 1);
    } else if (op_.is("builtin.set_parameter") || op_.is("builtin.shadow_output")) {
      has_values(1, 0);
    } else if (op_.is("builtin.combine")) {
      if (has_count(op_.num_results(), 1, "result")) check_vector(op_.result(), op_.operands());
    } else if (op_.is("builtin.split")) {
      if (has_values(1, op_.num_results())) check_vector(op_.operand(0), op_.results());
    } else if (op_.is("builtin.slice")) {
      if (has_values(1, 1)) check_slice();
    }
  }

  const VectorType* vector_type(const Value* value) {
    const auto* vector = value->type().get_if<VectorType>();
    if (!vector) fault("expected a vector, found {}", to_string(value->type()));
    return vector;
  }

  void check_vector(const Value* whole, ValueRange parts) {
    if (const VectorType* vector = vector_type(whole)) {
      check_flow(types_of(parts), vector->elements, "element", "the vector");
    }
  }

  void check_slice() {
    const VectorType* vector = vector_type(op_.operand(0));
    const Attribute index = op_.find_attr("index");
    if (!vector || !index) return;
    if (!index.is_integral() || index.as_int() < 0 ||
        index.as_int() >= std::ssize(vector->elements)) {
      fault("index {} is outside a vector of {}", to_string(index), vector->elements.size());
    }
  }

  // Control flow.

  void check_flow(ListRef<Type> from, ListRef<Type> to, std::string_view noun,
                  std::string_view destination) {
    if (from.size() != to.size()) {
      fault("has {} for {} in {}", count_of(from.size(), noun), to.size(), destination);
      return;
    }
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (can_flow(from[i], to[i])) continue;
      fault("{} {} is {}, but {} in {}", noun, i, to_string(from[i]), to_string(to[i]),
            destination);
    }
  }

  void check_condition(const Value* condition, std::string_view which) {
    const TensorType* tensor = condition ? condition->type().dense() : nullptr;
    const auto is_plural = [](std::int64_t dim) { return dim > 1; };
    if (tensor && tensor->dtype == DType::Bool && std::ranges::none_of(tensor->dims, is_plural)) {
      return;
    }
    fault("{} must be one bool, found {}", which,
          to_string(condition ? condition->type() : Type()));
  }

  const Operation* yield_of(std::size_t index) {
    const std::span<Block* const> blocks = op_.region(index).blocks();
    const Operation* last = blocks.size() == 1 ? blocks[0]->last_op() : nullptr;
    if (last && last->is("cf.yield")) return last;
    fault("region {} must be one block that ends in cf.yield", index);
    return nullptr;
  }

  void check_if() {
    if (!has_values(1, op_.num_results()) || !has_count(op_.num_regions(), 2, "region")) return;
    check_condition(op_.operand(0), "the condition");
    for (std::size_t i = 0; i < 2; ++i) {
      // Paddle leaves a branch empty when there is nothing to do and nothing to yield.
      const bool is_empty = op_.region(i).blocks().size() == 1 && op_.body(i).empty();
      const Operation* yield = is_empty && op_.num_results() == 0 ? nullptr : yield_of(i);
      if (!yield) continue;
      if (!op_.body(i).arguments().empty()) fault("region {} must have no arguments", i);
      check_flow(types_of(yield->operands()), types_of(op_.results()), "yielded value",
                 "its results");
    }
  }

  void check_while() {
    const std::size_t carried = op_.num_results();
    if (!has_values(carried + 1, carried) || !has_count(op_.num_regions(), 1, "region")) return;
    check_condition(op_.operand(0), "the condition");
    const Operation* yield = yield_of(0);
    if (!yield) return;
    const std::vector<Type> arguments = types_of(op_.body().arguments());
    check_flow(types_of(op_.operands().subspan(1)), arguments, "initial value", "its arguments");
    check_flow(types_of(op_.results()), arguments, "result", "its arguments");
    if (yield->num_operands() == 0) {
      fault("the body must yield the next condition");
      return;
    }
    check_condition(yield->operand(0), "the next condition");
    check_flow(types_of(yield->operands().subspan(1)), arguments, "next value", "its arguments");
  }

  const Operation& op_;
  std::vector<Fault>& faults_;
};

}  // namespace

std::vector<Fault> find_faults(const Program& program) {
  std::vector<Fault> faults = find_structural_faults(program);
  ListTally lists;
  walk(program, [&](const Operation& op) {
    lists.add(op);
    OpVerifier(op, faults).run();
  });
  return faults;
}

void verify(const Program& program) {
  throw_if_any(find_faults(program));
}

}  // namespace pirkit
