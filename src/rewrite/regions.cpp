// The branches and loops of `ExprBuilder`.

#include "pirkit/rewrite/functions.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// The type of a value that is either `a` or `b`. Sizes on which they differ are dynamic.
Type either_type(Expr a, Expr b) {
  if (a.dtype() != b.dtype()) {
    refuse("one branch gives {} and the other {}", to_string(a.type()), to_string(b.type()));
  }
  Ints dims = a.dims();
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (a.rank() != b.rank() || dims[i] != b.dims()[i]) dims[i] = kDynamic;
  }
  return a.builder().context().tensor_type(a.dtype(), dims);
}

Expr as_condition(Expr condition) {
  return to_scalar(cast(condition, DType::Bool));
}

Expr carried_as(Expr next, Expr argument) {
  if (!argument.has_rank()) return next;
  if (next.rank() != argument.rank()) fail_invalid("a loop changes the rank of a value");
  return assume(cast(next, argument.dtype()), Ints(argument.dims()));
}

/// Builds an op with one region for each draft op, moves the drafts' blocks there, and erases them.
Operation& with_regions_of(Builder& b, std::string_view name, ValueRange operands,
                           ListRef<Type> types, ListRef<Operation*> drafts) {
  Operation& op = b.insert(
      b.program().create_op(b.context().identifier(name), operands, types, {}, drafts.size()));
  op.set_location(b.location());
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    op.region(i).take_blocks(drafts[i]->region(0));
    drafts[i]->erase();
  }
  return op;
}

/// Builds the body `trips` times. Once the condition is false, the remaining trips still run, but
/// leave the carried values as they are.
Exprs unrolled(std::int64_t trips, Expr is_running, Exprs carried,
               FunctionRef<Trip(Expr, const Exprs&)> body) {
  std::vector<Exprs> stacked;
  for (std::int64_t number = 0; number < trips; ++number) {
    const Trip trip = body(is_running.builder().index(number), carried);
    const bool is_sure = is_running.integer() == 1;
    if (!is_sure && !trip.stacked.empty()) refuse("it needs a loop, and the runtime has none");
    for (std::size_t i = 0; i < carried.size(); ++i) {
      const Expr next = carried_as(trip.next.at(i), carried[i]);
      carried[i] = is_sure ? next : where(is_running, next, carried[i]);
    }
    stacked.resize(trip.stacked.size());
    for (std::size_t i = 0; i < stacked.size(); ++i) {
      stacked[i].push_back(trip.stacked[i]);
    }
    if (trip.go_on.exists()) is_running = is_running && as_condition(trip.go_on);
  }
  for (const Exprs& each : stacked) {
    carried.push_back(stack(each, 0));
  }
  return carried;
}

/// What a loop's array of stacked values, or the shape beside it, holds before the first trip.
Expr empty_of(ExprBuilder& b, Type type) {
  if (type.is<TensorType>()) return b.full(type.dims(), 0, type.dtype());
  return b.wrap(b.ops().op("create_array", {}, {{"dtype", type.dtype()}}, {type}).result());
}

}  // namespace

Expr append(Expr array, Expr element) {
  OpBuilder& ops = array.builder().ops();
  Value* end = ops.value("array_length", {array.value()});
  return array.builder().wrap(
      ops.op("array_write_", {array.value(), element.value(), end}, {}, {array.type()}).result());
}

/// While it lives, ops go into the region of a draft op. The result types of the real op are known
/// only once its regions are built; it then takes the draft's block.
class ExprBuilder::RegionScope {
 public:
  explicit RegionScope(ExprBuilder& builder)
      : builder_(builder),
        draft_(builder.ops_.create("pd_op.if", {}, {}, {}, 1)),
        outer_ops_(builder.ops_),
        outer_dims_(builder.dims_) {
    builder_.ops_.set_insertion_at_end(draft_.body());
  }
  RegionScope(const RegionScope&) = delete;
  RegionScope& operator=(const RegionScope&) = delete;
  ~RegionScope() {
    builder_.ops_ = outer_ops_;
    builder_.dims_ = std::move(outer_dims_);
  }

  Operation& draft() const { return draft_; }
  Expr add_argument(Type type) const { return builder_.wrap(draft_.body().add_argument(type)); }

 private:
  ExprBuilder& builder_;
  Operation& draft_;
  OpBuilder outer_ops_;
  decltype(dims_) outer_dims_;
};

Exprs ExprBuilder::branch(Expr condition, FunctionRef<Exprs()> then_body,
                          FunctionRef<Exprs()> else_body) {
  condition = as_condition(condition);
  if (const auto known = condition.integer()) return *known != 0 ? then_body() : else_body();

  const auto build = [&](FunctionRef<Exprs()> body, Exprs& given) {
    const RegionScope scope(*this);
    given = body();
    ops_.yield(values_of(given));
    return &scope.draft();
  };
  Exprs from_then;
  Exprs from_else;
  const std::array drafts = {build(then_body, from_then), build(else_body, from_else)};
  if (from_then.size() != from_else.size()) fail_invalid("the branches give different counts");

  std::vector<Type> types;
  for (std::size_t i = 0; i < from_then.size(); ++i) {
    types.push_back(either_type(from_then[i], from_else[i]));
  }
  Operation& choice = with_regions_of(ops_, "pd_op.if", {condition.value()}, types, drafts);
  return wrap(choice.results());
}

Exprs ExprBuilder::loop(const Input& trips, Expr condition, const Exprs& initial,
                        FunctionRef<Trip(Expr, const Exprs&)> body) {
  const Expr limit = trips.exists() ? to_scalar(index(trips)) : Expr();
  const std::int64_t most = limit.exists() ? limit.integer().value_or(0) : 0;
  if (!capabilities_.has_loops && most > 0 && most <= kMostUnrolledTrips) {
    return unrolled(most,
                    condition.exists() ? as_condition(condition) : constant(true, DType::Bool),
                    initial, body);
  }
  const auto goes_on = [&](Expr number, Expr wanted) {
    const Expr holds = wanted.exists() ? as_condition(wanted) : constant(true, DType::Bool);
    return limit.exists() ? number < limit && holds : holds;
  };
  // The condition, the number of the trip, the carried values, and an array for each stacked one.
  Exprs operands = {goes_on(index(0), condition), index(0)};
  operands.insert(operands.end(), initial.begin(), initial.end());
  std::vector<Type> types = types_of(values_of({operands.begin() + 1, operands.end()}));

  Operation* draft = nullptr;
  std::vector<bool> are_flat;
  std::vector<Ints> stacked_dims;
  {
    const RegionScope scope(*this);
    draft = &scope.draft();
    const Expr number = scope.add_argument(types.front());
    Exprs carried;
    for (const Expr value : initial) {
      carried.push_back(scope.add_argument(value.type()));
    }
    const Trip trip = body(number, carried);
    if (trip.next.size() != carried.size()) fail_invalid("a loop's body gives the wrong count");
    const Expr next_number = number + 1;
    Exprs yielded = {goes_on(next_number, trip.go_on), next_number};
    for (std::size_t i = 0; i < carried.size(); ++i) {
      yielded.push_back(carried_as(trip.next[i], carried[i]));
    }
    // Each element gets a first axis of size 1, since every runtime can concatenate a tensor array
    // and few can stack one. If the runtime cannot join dynamic sizes, the element is flattened,
    // and the loop carries its shape.
    for (const Expr each : trip.stacked) {
      const bool is_flat = !capabilities_.joins_dynamic_rows && !is_static(each.dims());
      are_flat.push_back(is_flat);
      const Expr element = is_flat ? flatten(each) : unsqueeze(each, {0});
      types.push_back(context().type(TensorArrayType{{each.dtype(), element.dims()}}));
      const Expr array = scope.add_argument(types.back());
      yielded.push_back(append(array, element));
      if (is_flat) {
        const Expr shape = shape_of(each);
        yielded.push_back(shape);
        types.push_back(shape.type());
        scope.add_argument(shape.type());
      }
      stacked_dims.push_back(each.dims());
    }
    ops_.yield(values_of(yielded));
  }
  for (const Type type : std::span(types).subspan(1 + initial.size())) {
    operands.push_back(empty_of(*this, type));
  }
  Operation& made = with_regions_of(ops_, "pd_op.while", values_of(operands), types, {draft});

  const Exprs all = wrap(made.results());
  auto next = all.begin() + 1 + std::ssize(initial);
  Exprs results(all.begin() + 1, next);
  for (std::size_t i = 0; i < are_flat.size(); ++i) {
    const Expr joined = op("array_to_tensor", {*next++}, {{"axis", 0}, {"use_stack", false}});
    stacked_dims[i].insert(stacked_dims[i].begin(), kDynamic);
    results.push_back(
        assume(are_flat[i] ? reshape(joined, {all.front(), *next++}) : joined, stacked_dims[i]));
  }
  return results;
}

}  // namespace pirkit
