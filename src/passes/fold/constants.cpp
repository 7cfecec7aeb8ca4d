// All that can be computed is computed first. Then only the values that other ops read are put into
// the program, so the steps on the way to them cost no literals.

#include "pirkit/ops/constants.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "ops/fold/evaluation.h"
#include "ops/obstacles.h"
#include "ops/storage.h"
#include "passes/fold/constant_maker.h"
#include "passes/fold/equal_weights.h"
#include "passes/fold/known_shapes.h"
#include "pirkit/ir/walk.h"

namespace pirkit {
namespace {

/// The most that one run of the pass keeps in computed tensors.
constexpr std::size_t kMostFoldedBytes = std::size_t{64} << 20;
/// The most conversions that a large weight passes through on its way to the output.
constexpr int kMostDeferredSteps = 4;

struct Constant {
  Tensors tensors;
  std::string_view weight = {};  ///< The name of a weight that it derives from, if there is one.
  int deferred_steps = 0;
};

/// The tensors that a result consists of; none unless all have static shapes.
std::vector<TensorType> static_types(const ValueShape& shape) {
  const bool is_vector = shape.kind == ValueShape::Kind::Vector;
  std::vector<TensorType> types;
  for (const ValueShape& part : is_vector ? std::span(shape.parts) : std::span(&shape, 1)) {
    types.push_back({part.dtype, to_sizes(part.dims)});
    if (part.kind != ValueShape::Kind::Tensor || !is_static(types.back().dims)) return {};
  }
  return types;
}

class Folder {
 public:
  Folder(Program& program, const SharedStorage& storage, KnownShapes& shapes)
      : effects_(Effects::of(program.context())),
        storage_(storage),
        shapes_(shapes),
        maker_(program) {}

  void evaluate(Operation& op) {
    const auto is_constant = [this](const Value* value) { return may_be_constant(value); };
    if (op.num_operands() == 0 || !std::ranges::all_of(op.operands(), is_constant)) return;
    if (!effects_.is_pure(op) || storage_.touches_mutable(op)) return;
    // An op that is refused stays, and does at run time whatever Paddle does with it.
    refusal_of(op, [&] {
      if (compute(op)) computed_.push_back(&op);
    });
  }

  /// Runs backwards, so that the folded users of an op are already erased when it is visited.
  void replace_computed_ops() {
    for (Operation* op : std::views::reverse(computed_)) {
      for (Value* result : op->results()) {
        if (result->has_uses() && result->type().is<TensorType>()) replace(*result);
      }
      if (!op->has_uses()) op->erase();
    }
  }

 private:
  bool may_be_constant(const Value* value) const {
    return value && (constants_.contains(value) || is_literal(value) || is_state(*value));
  }

  /// Reads a literal or a weight when it is first needed. Null for any other unknown value.
  const Constant* find(const Value& value) {
    if (const auto found = constants_.find(&value); found != constants_.end())
      return &found->second;
    const bool is_weight = is_state(value);
    if (!is_weight && !reserve(static_types(shapes_.of(value)), value)) return nullptr;
    const std::optional<Tensor> tensor = constant_tensor(&value);
    if (!tensor) return nullptr;
    Constant& constant = constants_[&value] = {{*tensor}};
    if (is_weight) constant.weight = value.defining_op()->attr("parameter_name").as_string();
    return &constant;
  }

  /// Whether there is room for the tensors of `value`, which then count as kept.
  bool reserve(std::vector<TensorType> types, const Value& value) {
    if (types.empty() && is_literal(&value)) types = {{value.dtype(), value.dims()}};
    std::size_t bytes = 0;
    for (const TensorType& type : types) {
      const std::optional<std::int64_t> count = element_count(type.dims);
      if (!count || *count > maker_.most_elements()) return false;
      bytes += *count * size_of(type.dtype);
    }
    if (bytes > kMostFoldedBytes - bytes_kept_) return false;
    bytes_kept_ += bytes;
    return true;
  }

  const FoldRule& rule_for(const Operation& op) {
    return fold_rule(op.context(), *effects_.traits(op).def);
  }

  bool compute(const Operation& op) {
    const bool is_structural = op.is("builtin.combine") || op.is("builtin.split");
    if (!is_structural && !rule_for(op).evaluate) return false;
    Constant result;
    std::vector<const Tensors*> operands;
    for (const Value* operand : op.operands()) {
      const Constant* constant = find(*operand);
      if (!constant) return false;
      operands.push_back(&constant->tensors);
      if (result.weight.empty()) result.weight = constant->weight;
      result.deferred_steps = std::max(result.deferred_steps, constant->deferred_steps);
    }
    return is_structural ? regroup(op, operands, result) : apply_rule(op, operands, result);
  }

  bool regroup(const Operation& op, const std::vector<const Tensors*>& operands, Constant result) {
    if (op.is("builtin.combine")) {
      for (const Tensors* operand : operands) {
        if (operand->size() != 1) return false;
        result.tensors.push_back(operand->front());
      }
      constants_[op.result()] = std::move(result);
      return true;
    }
    if (operands[0]->size() != op.num_results()) return false;
    for (const Value* element : op.results()) {
      result.tensors = {(*operands[0])[element->index()]};
      constants_[element] = result;
    }
    return true;
  }

  bool apply_rule(const Operation& op, const std::vector<const Tensors*>& operands,
                  Constant result) {
    const FoldRule& rule = rule_for(op);
    const std::vector<TensorType> types = static_types(shapes_.of(*op.result()));
    if (types.empty()) return false;
    if (!reserve(types, *op.result())) {
      // A large weight is converted only if that does not put a second copy of it in the file.
      const bool is_large = element_count(types[0].dims) > kMostFoldedElements;
      if (!is_large || !rule.takes_large_weights || !op.operand(0)->sole_user()) return false;
      if (++result.deferred_steps > kMostDeferredSteps) return false;
    }
    result.tensors = rule.evaluate({op, operands, types[0].dtype, types[0].dims, types.size()});
    if (result.tensors.size() != types.size()) return false;
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (result.tensors[i].dtype() != types[i].dtype) return false;
      result.tensors[i] = result.tensors[i].reshaped(types[i].dims);
    }
    constants_[op.result()] = std::move(result);
    return true;
  }

  void replace(Value& value) {
    const Constant& constant = constants_.at(&value);
    if (constant.tensors.size() != 1) return;
    const Tensor& tensor = constant.tensors[0];
    const bool stays_weight =
        !constant.weight.empty() && (is_float(tensor.dtype()) || constant.deferred_steps > 0);
    Value* made = stays_weight ? maker_.weight(tensor, constant.weight)
                               : maker_.constant(tensor, *value.defining_op());
    if (!made) return;
    if (made->name().empty()) made->set_name(value.name());
    shapes_.note_replacement(value, *made);
    value.replace_all_uses_with(made);
  }

  Effects& effects_;
  const SharedStorage& storage_;
  KnownShapes& shapes_;
  ConstantMaker maker_;

  std::unordered_map<const Value*, Constant> constants_;
  std::vector<Operation*> computed_;
  std::size_t bytes_kept_ = 0;
};

}  // namespace

void fold_constants_with(Program& program, KnownShapes& shapes) {
  const SharedStorage storage(program);
  merge_equal_weights(program, storage);
  Folder folder(program, storage, shapes);
  walk(program, [&](Operation& op) { folder.evaluate(op); });
  folder.replace_computed_ops();
}

}  // namespace pirkit
