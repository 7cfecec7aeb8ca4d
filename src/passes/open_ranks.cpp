#include "passes/open_ranks.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ops/control_flow.h"
#include "ops/shape/local_shapes.h"
#include "ops/shape/types.h"
#include "passes/fold/known_shapes.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ops/traits.h"
#include "pirkit/rewrite/op_view.h"

namespace pirkit {
namespace {

struct RankRange {
  std::int64_t lowest;
  std::int64_t highest;
};

bool gives_real_tensors(const Operation& op) {
  const auto is_real_tensor = [](const Value* result) {
    return !result->has_uses() || (result->type().is<TensorType>() && !is_complex(result->dtype()));
  };
  return op.num_regions() == 0 && op.has_uses() &&
         std::ranges::all_of(op.results(), is_real_tensor);
}

Type with_dynamic_sizes(const Value& value, std::int64_t rank) {
  return value.program().context().tensor_type(value.dtype(), Ints(rank, kDynamic));
}

/// The types that the op's shape rule gives. Nothing if it has none, or does not take the operands.
std::optional<std::vector<Type>> inferred_types(const Operation& op) {
  try {
    std::vector<Type> types;
    for (const ValueShape& shape : local_result_shapes(op)) {
      types.push_back(to_type(op.context(), shape, {}));
    }
    return types;
  } catch (const Error& error) {
    rethrow_if_internal(error);
    return std::nullopt;
  }
}

/// Whether Paddle could run `op` if its operand `open` had this rank.
bool takes_rank(const Operation& op, Value& open, std::int64_t rank) {
  const Type declared = open.type();
  open.set_type(with_dynamic_sizes(open, rank));
  const bool fits = inferred_types(op).has_value();
  open.set_type(declared);
  return fits;
}

class OpenRanks {
 public:
  OpenRanks(Program& program, const Capabilities& capabilities)
      : builder_(program.body(), capabilities) {}

  bool found_any() const { return !open_.empty(); }
  const Operation* first_cause() const { return first_cause_; }

  void visit(const Block& block) {
    for (Operation* op = block.first_op(); op;) {
      Operation* previous = op->previous();
      // The ops that take the place of one may have more open operands.
      const bool is_replaced = visit(*op);
      if (is_replaced) {
        op = previous ? previous->next() : block.first_op();
      } else {
        op = op->next();
      }
    }
  }

 private:
  /// Returns whether the op is gone.
  bool visit(Operation& op) {
    if (made_.contains(&op)) return false;
    const auto is_doubtful = [&](const Value* value) { return doubtful_.contains(value); };
    const bool is_in_doubt = found_any() && std::ranges::any_of(op.operands(), is_doubtful);
    for_each_block(op, [&](const Block& block) {
      if (is_in_doubt) drop_sizes(block.arguments());
      visit(block);
    });
    if (op.is("pd_op.if")) join_branches(op);
    if (is_in_doubt) {
      if (op.is("pd_op.fetch")) {
        declare_output(op);
        return false;
      }
      if (repeat_for_ranks(op)) return true;
      infer_again(op);
    }
    const bool is_replaced = op.is("pd_op.squeeze") && open_squeeze(op);
    if (found_any() && !first_cause_) first_cause_ = &op;
    return is_replaced;
  }

  /// Builds one of the `pirkit` ops that take a tensor of any rank.
  Value* make(std::string_view name, Value& x, ListRef<Setting> settings, const Ints& dims) {
    const DType dtype = name == "pirkit.rank" ? DType::I64 : x.dtype();
    const Operation& op =
        builder_.ops().op(name, {&x}, settings, {builder_.context().tensor_type(dtype, dims)});
    made_.insert(&op);
    return op.result();
  }

  RankRange range_of(const Value* value) const {
    const auto found = open_.find(value);
    return found != open_.end() ? found->second : RankRange{value->rank(), value->rank()};
  }

  void set_range(Value* value, RankRange range) {
    drop_sizes({value});
    if (range.lowest != range.highest) open_[value] = range;
  }

  void drop_sizes(ValueRange values) {
    for (Value* value : values) {
      doubtful_.insert(value);
      if (value->type().is<TensorType>())
        value->set_type(with_dynamic_sizes(*value, value->rank()));
    }
  }

  void infer_again(Operation& op) {
    drop_sizes(op.results());
    const std::vector<Type> types = inferred_types(op).value_or(std::vector<Type>());
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (types[i] && !open_.contains(op.result(i))) op.result(i)->set_type(types[i]);
    }
  }

  void join_branches(const Operation& choice) {
    for (Value* result : choice.results()) {
      const Value* first = choice.body(0).last_op()->operand(result->index());
      const Value* second = choice.body(1).last_op()->operand(result->index());
      if (!first || !second || !first->type().is<TensorType>() || !second->type().is<TensorType>())
        continue;
      if (first->rank() == second->rank()) {
        if (!doubtful_.contains(first) && !doubtful_.contains(second)) continue;
        result->set_type(first->type());
      }
      set_range(result, {std::min(range_of(first).lowest, range_of(second).lowest),
                         std::max(range_of(first).highest, range_of(second).highest)});
    }
  }

  /// An output whose rank varies keeps its declared type.
  void declare_output(Operation& fetch) {
    Value* fetched = fetch.operand(0);
    if (!open_.contains(fetched)) return;
    builder_.set_insertion_before(fetch);
    Value* declared = make("pirkit.with_rank", *fetched, {{"rank", -1}}, fetch.result()->dims());
    fetch.set_operand(0, declared);
  }

  /// Paddle leaves an axis alone unless its size is 1.
  bool open_squeeze(Operation& op) {
    const OpView view(builder_, op);
    const Expr x = view["x"];
    const std::optional<Ints> named = view.known_ints("axis");
    if (!named || !x.has_rank() || is_static(x.dims()) || is_complex(x.dtype())) return false;
    RankRange range = {x.rank(), x.rank()};
    for (const std::int64_t axis : axes_or_all(x, *named)) {
      if (x.size(axis) == 1 || x.size(axis) == kDynamic) --range.lowest;
      if (x.size(axis) == 1) --range.highest;
    }
    const Value& old = *op.result();
    if (range.lowest == range.highest) return false;
    if (old.rank() == range.lowest && must_have_declared_rank(old)) return false;
    builder_.set_insertion_before(op);
    Value* squeezed =
        make("pirkit.open_squeeze", *x.value(), {{"axes", axes_or_all(x, *named)}}, old.dims());
    set_range(squeezed, range);
    squeezed->set_name(old.name());
    op.replace_with({squeezed});
    return true;
  }

  /// Returns whether the op is gone.
  bool repeat_for_ranks(Operation& op) {
    const ValueRange operands = op.operands();
    const auto found =
        std::ranges::find_if(operands, [&](const Value* value) { return open_.contains(value); });
    if (found == operands.end() || (op.is("cf.yield") && op.parent_op()->is("pd_op.if")))
      return false;
    if (has_trait(op, "elementwise")) {
      RankRange widest = {0, 0};
      for (const Value* operand : operands) {
        if (!operand || (!open_.contains(operand) && element_count(operand->dims()) == 1)) continue;
        widest = {std::max(widest.lowest, range_of(operand).lowest),
                  std::max(widest.highest, range_of(operand).highest)};
      }
      set_range(op.result(), widest);
      return false;
    }
    Value& open = **found;
    builder_.set_insertion_before(op);
    if (!gives_real_tensors(op)) {
      op.set_operand(found - operands.begin(), with_known_rank(open, open.rank()));
      return repeat_for_ranks(op);
    }
    Ints ranks = {open.rank()};
    for (const std::int64_t rank :
         axes_between(range_of(&open).lowest, range_of(&open).highest + 1)) {
      if (rank != open.rank() && takes_rank(op, open, rank)) ranks.push_back(rank);
    }
    const Exprs results = at_ranks(op, open, ranks);
    auto next = results.begin();
    for (Value* result : op.results()) {
      if (result->has_uses()) result->replace_all_uses_with((next++)->value());
    }
    op.erase();
    return true;
  }

  /// A run in which `open` has another rank fails.
  Value* with_known_rank(Value& open, std::int64_t rank) {
    Value* ranked = make("pirkit.with_rank", open, {{"rank", rank}}, Ints(rank, kDynamic));
    doubtful_.insert(ranked);
    return ranked;
  }

  /// Copies `op` for each of the `ranks` of `open`, under a chain of `if`s. Returns the results
  /// that are used.
  Exprs at_ranks(const Operation& op, Value& open, std::span<const std::int64_t> ranks) {
    if (ranks.size() > 1) {
      const Expr rank = builder_.wrap(make("pirkit.rank", open, {}, {}));
      return builder_.branch(
          rank == ranks.front(), [&] { return at_ranks(op, open, ranks.first(1)); },
          [&] { return at_ranks(op, open, ranks.subspan(1)); });
    }
    ValueMapping mapping;
    mapping.map(&open, with_known_rank(open, ranks.front()));
    Operation& copy = builder_.ops().insert(clone(op, op.program(), mapping));
    infer_again(copy);
    Exprs used;
    for (const Value* result : op.results()) {
      if (result->has_uses()) used.push_back(builder_.wrap(copy.result(result->index())));
    }
    return used;
  }

  ExprBuilder builder_;
  std::unordered_set<const Operation*> made_;
  std::unordered_map<const Value*, RankRange> open_;  // Values whose rank varies.
  const Operation* first_cause_ = nullptr;
  std::unordered_set<const Value*> doubtful_;  // Values whose declared sizes may not hold.
};

}  // namespace

const Operation* resolve_open_ranks(Program& program, const Capabilities& capabilities) {
  OpenRanks ranks(program, capabilities);
  ranks.visit(program.body());
  return ranks.first_cause();
}

}  // namespace pirkit
