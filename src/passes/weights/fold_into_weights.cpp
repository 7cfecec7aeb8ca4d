#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "passes/fold/constant_maker.h"
#include "passes/weights/channel_map.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

bool is_all(const std::vector<double>& values, double value) {
  return std::ranges::count(values, value) == std::ssize(values);
}

Tensor bias_tensor(const ChannelMap& map, const LinearLayer& layer, DType dtype) {
  if (layer.channel_axis == layer.rank - 1) {
    return Tensor::from_doubles(dtype, {layer.channels}, map.offsets());
  }
  Ints dims(layer.rank, 1);
  dims[layer.channel_axis] = layer.channels;
  return Tensor::from_doubles(dtype, dims, map.offsets());
}

class WeightFolder {
 public:
  explicit WeightFolder(Program& program)
      : effects_(Effects::of(program.context())), storage_(program), maker_(program) {}

  void visit(Operation& op) {
    const OpDef* def = op.num_operands() >= 2 ? effects_.traits(op).def : nullptr;
    if (!def) return;
    const auto [rule, is_new] = rules_.try_emplace(def);
    if (is_new) rule->second = parse_linear_rule(*def);
    if (rule->second.read && !is_quantised(op)) fold(op, rule->second);
  }

 private:
  void fold(Operation& op, const LinearRule& rule) {
    const Value* parameter = op.operand(rule.weight);
    if (!defined_by(parameter, "builtin.parameter") || storage_.is_mutable(*parameter)) return;
    const std::optional<Tensor> weight = constant_tensor(parameter);
    if (!weight || weight->size() == 0) return;
    if (weight->dtype() != DType::F32 && weight->dtype() != DType::F64) return;
    const std::optional<LinearLayer> layer = rule.read(op, weight->dims());
    if (!layer) return;

    ChannelMap map(*layer, weight->dtype(), storage_);
    if (rule.bias && !map.append_bias(op.operand(*rule.bias))) return;
    const std::vector<Operation*> steps = gather_steps(op, map);
    const bool scales = !is_all(map.factors(), 1);
    const bool normalises =
        std::ranges::any_of(steps, [](auto* step) { return is_batch_norm(*step); });
    const bool shifts = !is_all(map.offsets(), 0);
    const std::size_t ops_added = shifts && !rule.bias ? 1 : 0;
    const bool saves_an_op = steps.size() > ops_added;
    // Scaling a shared weight stores a second copy of it. That pays off only to remove a batch
    // norm.
    if (!normalises && (!saves_an_op || (scales && !parameter->sole_user()))) return;

    const std::string& name = parameter->defining_op()->attr("parameter_name").as_string();
    if (scales) {
      op.set_operand(rule.weight,
                     maker_.weight(scale_channels(*weight, *layer, map.factors()), name));
    }
    Value* bias = nullptr;
    if (rule.bias || shifts) {
      bias = maker_.weight(bias_tensor(map, *layer, weight->dtype()), name + ".bias");
    }
    if (rule.bias) op.set_operand(*rule.bias, std::exchange(bias, nullptr));
    replace_steps(op, steps, bias);
  }

  /// The ops after `op` that `map` can take over, each the only reader of the one before.
  std::vector<Operation*> gather_steps(const Operation& op, ChannelMap& map) {
    std::vector<Operation*> steps;
    const Value* value = op.result();
    while (Operation* user = value->sole_user()) {
      if (user->block() != op.block() || !effects_.is_pure(*user)) break;
      if (storage_.touches_mutable(*user)) break;
      if (std::ranges::any_of(user->results().subspan(1), &Value::has_uses)) break;
      if (!map.append(*user, *value)) break;
      steps.push_back(user);
      value = user->result();
    }
    return steps;
  }

  static void replace_steps(const Operation& op, const std::vector<Operation*>& steps,
                            Value* bias) {
    Value* last = steps.back()->result();
    Value* folded = op.result();
    if (bias)
      folded = OpBuilder(*steps.back()).op("add", {folded, bias}, {}, {last->type()}).result();
    // The layer's result has other values now, so its old name would mislead.
    op.result()->set_name({});
    folded->set_name(last->name());
    last->replace_all_uses_with(folded);
    for (Operation* step : std::views::reverse(steps)) {
      step->erase();
    }
  }

  Effects& effects_;
  SharedStorage storage_;
  ConstantMaker maker_;
  std::unordered_map<const OpDef*, LinearRule> rules_;
};

}  // namespace

void fold_into_weights(Program& program) {
  if (program.weights().empty()) return;
  WeightFolder folder(program);
  walk(program, [&](Operation& op) { folder.visit(op); });
}

}  // namespace pirkit
