#include "decompose/gradients/sweep.h"

#include <algorithm>
#include <ranges>

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"
#include "pirkit/support/limits.h"

namespace pirkit {
namespace {

bool holds_fractions(Type type) {
  if (const auto* list = type.get_if<VectorType>()) {
    return std::ranges::any_of(list->elements, holds_fractions);
  }
  return type.dense() && (is_float(type.dtype()) || is_complex(type.dtype()));
}

/// Whether the tensor array still holds the same after all the ops that use it.
bool is_final(const Value& array) {
  const UseRange uses = array.uses();
  return std::none_of(uses.begin(), UseRange::end(), [](const Use& use) {
    const OpDef* def = definition(use.user());
    return !def || !def->overwrites.empty() || is_while(use.user()) || use.user().is("cf.yield");
  });
}

/// The ops repeat some of the forward pass, so they must give what they gave then.
void check_repeatable(const std::vector<Operation*>& ops) {
  const std::uint32_t first_id = ops.front()->id();
  const auto check = [&](const Operation& op) {
    if (effect_of(op) == Effect::Random) refuse("its gradient would draw other random numbers");
    for (const Value* operand : op.operands()) {
      if (!operand || !operand->type().is<TensorArrayType>()) continue;
      const Operation* owner = operand->defining_op();
      const bool is_outer = (owner ? owner : operand->block()->parent_op())->id() < first_id;
      if (is_outer && !is_final(*operand)) refuse("it uses a tensor array that changes afterwards");
    }
  };
  for (Operation* op : ops) {
    walk(*op, check);
  }
}

/// A copy of `x` behind a barrier, so that it is neither folded nor simplified with its producer.
Expr independent_copy(Expr x, std::vector<Operation*>& copies) {
  ExprBuilder& b = x.builder();
  if (x.type().is<VectorType>()) {
    Exprs parts = b.parts(x);
    for (Expr& part : parts) {
      part = independent_copy(part, copies);
    }
    return b.list(parts);
  }
  copies.push_back(&b.ops().op("pirkit.barrier", {x.value()}, {}, {x.type()}));
  return b.wrap(copies.back()->result());
}

/// A gradient for each input, from one for each of their tensors.
Exprs grouped_like(const Exprs& inputs, const Exprs& of_tensors) {
  Exprs grouped;
  auto next = of_tensors.begin();
  for (const Expr input : inputs) {
    if (!input.type().is<VectorType>()) {
      grouped.push_back(*next++);
      continue;
    }
    Exprs parts = input.builder().parts(input);
    for (Expr& part : parts) {
      part = gradient_or_zeros(*next++, part);
    }
    grouped.push_back(input.builder().list(parts));
  }
  return grouped;
}

/// The results of the op on other operands, in simpler ops. Only those with a gradient are built.
Exprs decomposed_again(const Pullback& pullback, const Exprs& operands, std::string reason) {
  ExprBuilder& b = pullback.op.builder();
  const Operation& op = pullback.op.operation();
  Operation& copy =
      b.ops().create(op.name(), values_of(operands), types_of(op.results()), op.attrs());
  std::vector<Value*> used = copy.results().to_vector();
  std::erase_if(used,
                [&](const Value* each) { return !pullback.gradients[each->index()].exists(); });
  Operation& user = *b.ops().combine(used)->defining_op();
  Exprs results = decompose(OpView(b, copy));
  if (results.empty()) refuse(std::move(reason));
  results.resize(op.num_results());
  for (const Value* result : used) {
    if (!results[result->index()].exists())
      refuse("its result {} has no gradient", result->index());
  }
  user.erase();
  copy.erase();
  return results;
}

/// How many decompositions are being differentiated, each inside the one before.
struct Nesting {
  explicit Nesting(Context& /*context*/) {}
  std::size_t depth = 0;
};

class NestedDecomposition {
 public:
  explicit NestedDecomposition(Context& context) : depth_(context.extension<Nesting>().depth) {
    if (depth_ == limits::kRegionDepth) refuse("its decomposition does not end");
    ++depth_;
  }
  NestedDecomposition(const NestedDecomposition&) = delete;
  NestedDecomposition& operator=(const NestedDecomposition&) = delete;
  ~NestedDecomposition() { --depth_; }

 private:
  std::size_t& depth_;
};

Exprs through_decomposition(const Pullback& pullback, std::string reason) {
  const NestedDecomposition nested(pullback.op.builder().context());
  Exprs operands = pullback.op.builder().wrap(pullback.op.operation().operands());
  std::vector<std::size_t> places;
  Exprs inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!pullback.wanted[i]) continue;
    places.push_back(i);
    inputs.push_back(operands[i]);
  }
  const auto function = [&](const Exprs& copies) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      operands[places[i]] = copies[i];
    }
    return decomposed_again(pullback, operands, std::move(reason));
  };
  const Exprs of_inputs = pull_back(inputs, function, pullback.gradients);
  Exprs gradients(operands.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    gradients[places[i]] = of_inputs[i];
  }
  return gradients;
}

}  // namespace

bool is_differentiable(const Value* value) {
  return value && value->type() && holds_fractions(value->type());
}

Exprs operand_gradients(const Pullback& pullback) {
  try {
    return apply_gradient_rule(pullback);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unconvertible || pullback.op.operation().num_regions() > 0)
      throw;
    return through_decomposition(pullback, error.cause());
  }
}

Exprs pull_back(const Exprs& inputs, FunctionRef<Exprs(const Exprs&)> function,
                const Exprs& gradients) {
  if (inputs.empty()) return {};
  ExprBuilder& b = inputs.front().builder();
  std::vector<Operation*> copies;
  Exprs independent;
  for (const Expr input : inputs) {
    independent.push_back(independent_copy(input, copies));
  }
  const Exprs outputs = function(independent);
  // The ops after the insertion point are older.
  std::vector<Operation*> ops;
  for (Operation* op = copies.front(); op && op->id() >= copies.front()->id(); op = op->next()) {
    ops.push_back(op);
  }
  check_repeatable(ops);

  Exprs tensors;
  for (const Operation* copy : copies) {
    tensors.push_back(b.wrap(copy->result()));
  }
  Sweep sweep(b, std::move(ops));
  Exprs results;
  try {
    results = sweep.run(tensors, outputs, gradients);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unconvertible || !sweep.failed_op()) throw;
    if (error.cause().starts_with("it needs ")) throw;
    refuse("it needs {}, and {}", sweep.failed_op()->name().str(), error.cause());
  }
  for (Operation* copy : copies) {
    for (Expr& result : results) {
      if (result.is(b.wrap(copy->result()))) result = b.wrap(copy->operand(0));
    }
    copy->replace_with({copy->operand(0)});
  }
  return grouped_like(inputs, results);
}

HeldValues::~HeldValues() {
  op_->erase();
}

Exprs Sweep::run(const Exprs& inputs, const Exprs& outputs, const Exprs& gradients) {
  const HeldValues held_inputs(builder_.ops(), values_of(inputs));
  const HeldValues held_outputs(builder_.ops(), values_of(outputs));
  const HeldValues held_gradients(builder_.ops(), values_of(gradients));
  for (Value* input : held_inputs.values()) {
    if (is_differentiable(input)) varying_.insert(input);
  }
  find_varying_values();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    add(held_outputs.values()[i], builder_.wrap(held_gradients.values()[i]));
  }
  for (Operation* op : std::views::reverse(ops_)) {
    current_ = op;
    go_back_through(*op);
  }
  current_ = nullptr;
  Exprs results;
  for (const Value* input : held_inputs.values()) {
    results.push_back(gradient_of(input));
  }
  return results;
}

/// Those of its operands, and of the values that its regions read, that vary.
std::vector<Value*> Sweep::varying_sources(Operation& op) const {
  std::vector<Value*> sources = op.operands().to_vector();
  std::ranges::copy(captured_values(op), std::back_inserter(sources));
  std::erase_if(sources, [this](const Value* value) { return !varies(value); });
  return sources;
}

void Sweep::find_varying_values() {
  for (Operation*& op : ops_) {
    if (varying_sources(*op).empty()) continue;
    if (is_while(*op)) {
      Tape tape = record_trips(*op, builder_.capabilities());
      op = tape.loop;
      tapes_.emplace(op, std::move(tape));
    }
    for (const Value* result : op->results()) {
      if (is_differentiable(result)) varying_.insert(result);
    }
  }
}

void Sweep::add(Value* value, Expr gradient) {
  if (!gradient.exists() || !varies(value)) return;
  gradients_[value] = sum_of_gradients(gradient_of(value), gradient, builder_.wrap(value));
}

Expr Sweep::gradient_of(const Value* value) const {
  const auto found = gradients_.find(value);
  return found == gradients_.end() ? Expr() : found->second;
}

void Sweep::go_back_through(Operation& op) {
  Exprs of_results;
  for (const Value* result : op.results()) {
    of_results.push_back(gradient_of(result));
  }
  if (std::ranges::none_of(of_results, &Expr::exists) || varying_sources(op).empty()) return;

  std::vector<Value*> sources = op.operands().to_vector();
  Exprs of_sources;
  if (is_if(op) || is_while(op)) {
    std::vector<Value*> captured = captured_values(op);
    std::erase_if(captured, [this](const Value* value) { return !varies(value); });
    sources.insert(sources.end(), captured.begin(), captured.end());
    of_sources = is_if(op) ? branch_gradients(OpView(builder_, op), captured, of_results)
                           : loop_gradients(builder_, tapes_.at(&op), captured, of_results);
  } else {
    std::vector<bool> wanted;
    for (const Value* source : sources) {
      wanted.push_back(varies(source));
    }
    of_sources = operand_gradients(
        {OpView(builder_, op), builder_.wrap(op.results()), of_results, std::move(wanted)});
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    add(sources[i], of_sources[i]);
  }
}

}  // namespace pirkit
