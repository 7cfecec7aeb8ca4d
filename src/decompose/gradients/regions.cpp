#include "decompose/gradients/regions.h"

#include <algorithm>

#include "decompose/gradients/sweep.h"
#include "decompose/tensors/arrays.h"
#include "ops/control_flow.h"
#include "pirkit/ir/clone.h"

namespace pirkit {
namespace {

bool is_tensor_array(const Value* value) {
  return value->type().is<TensorArrayType>();
}

std::vector<Operation*> ops_before_yield(const Block& block) {
  std::vector<Operation*> ops;
  for (Operation& op : block) {
    if (&op != yield_of(block)) ops.push_back(&op);
  }
  return ops;
}

/// Builds `ops` again with `copies` in the place of `originals`, and gives what stands for
/// `yielded`.
Exprs repeat_ops(const std::vector<Operation*>& ops, ValueRange originals, const Exprs& copies,
                 ValueRange yielded, ValueMapping& mapping) {
  ExprBuilder& b = copies.front().builder();
  for (std::size_t i = 0; i < originals.size(); ++i) {
    mapping.map(originals[i], copies[i].value());
  }
  for (const Operation* op : ops) {
    b.ops().insert(clone(*op, op->program(), mapping));
  }
  Exprs results;
  for (Value* value : yielded) {
    results.push_back(b.wrap(mapping.lookup(value)));
  }
  return results;
}

/// The ops of the body that use a carried tensor array, or what writes make of one.
std::vector<Operation*> users_of_carried_arrays(ValueRange arguments) {
  std::vector<Value*> arrays = arguments.to_vector();
  std::erase_if(arrays, std::not_fn(is_tensor_array));
  std::vector<Operation*> users;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    for (const Use& use : arrays[i]->uses()) {
      users.push_back(&use.user());
      if (use.user().is("pd_op.array_write_")) arrays.push_back(use.user().result());
    }
  }
  std::ranges::sort(users, {}, &Operation::id);
  return users;
}

bool reads_from_array(const Operation* op) {
  return op->is("pd_op.array_read") || op->is("pd_op.array_length");
}

void check_captured(ValueRange captured) {
  const auto is_list = [](const Value* value) { return value->type().is<VectorType>(); };
  if (std::ranges::any_of(captured, is_list)) refuse("its body reads a list from outside");
}

/// A gradient under a type that holds in every trip of a loop.
Expr as_carried(Expr gradient, Expr x) {
  gradient = gradient_or_zeros(gradient, x);
  return with_declared_sizes(gradient, x.has_rank() ? x.dims() : Ints(gradient.rank(), kDynamic));
}

/// Goes back through trip `number`. Gives the gradients of the carried values before it, and then
/// those of the captured ones. The arrays that the loop carries are gone by now: the body is built
/// on empty ones, and what it read from them then comes from the tape.
Exprs trip_gradients(const Tape& tape, Expr number, ValueRange captured, const Exprs& gradients) {
  ExprBuilder& b = number.builder();
  const Block& body = tape.loop->body();
  ValueMapping recorded;
  for (const auto& [value, array] : tape.tracks) {
    recorded.map(value, element_of(b.wrap(array), number).value());
  }
  std::vector<Value*> originals =
      ValueRange(body.arguments().first(tape.carried_count)).to_vector();
  originals.insert(originals.end(), captured.begin(), captured.end());
  Exprs inputs;
  for (Value* value : originals) {
    const bool is_gone = is_tensor_array(value) && value->block() == &body;
    inputs.push_back(is_gone ? empty_array(b, value->type()) : b.wrap(recorded.lookup(value)));
  }
  ValueMapping mapping;
  const auto function = [&](const Exprs& copies) {
    const ValueRange yielded = yield_of(body)->operands().subspan(1).first(tape.carried_count);
    return repeat_ops(tape.body, originals, copies, yielded, mapping);
  };
  Exprs results = pull_back(inputs, function, gradients);
  for (const Tape::Track& track : tape.tracks) {
    if (!track.recorded->defining_op()) continue;
    Value* stale = mapping.lookup(track.recorded);
    stale->defining_op()->replace_with({recorded.lookup(track.recorded)});
    for (Expr& result : results) {
      if (result.is(b.wrap(stale))) result = b.wrap(recorded.lookup(track.recorded));
    }
  }
  for (std::size_t i = 0; i < tape.carried_count; ++i) {
    if (is_differentiable(originals[i])) results[i] = gradient_or_zeros(results[i], inputs[i]);
  }
  return results;
}

}  // namespace

Tape record_trips(Operation& loop, const Capabilities& capabilities) {
  Block& body = loop.body();
  const std::size_t count = loop.num_results();
  Tape tape = {.carried_count = count, .body = ops_before_yield(body)};
  std::vector<Value*> recorded = body.arguments().to_vector();
  std::erase_if(recorded, is_tensor_array);
  for (const Operation* user : users_of_carried_arrays(body.arguments())) {
    if (reads_from_array(user) && user->block() == &body) recorded.push_back(user->result());
  }

  ExprBuilder before(loop, capabilities);
  ExprBuilder inside(*yield_of(body), capabilities);
  Exprs initial = {before.index(0)};
  Exprs next = {inside.wrap(body.add_argument(initial[0].type())) + 1};
  for (Value* value : recorded) {
    const Type type = loop.context().type(TensorArrayType{{value->dtype(), value->dims()}});
    initial.push_back(empty_array(before, type));
    next.push_back(append(inside.wrap(body.add_argument(type)), inside.wrap(value)));
  }
  append_operands(loop, values_of(initial));
  append_operands(*yield_of(body), values_of(next));
  tape.loop = &change_results(loop, loop.results(), types_of(values_of(initial)));
  tape.trip_count = tape.loop->result(count);
  for (std::size_t i = 0; i < recorded.size(); ++i) {
    tape.tracks.push_back({recorded[i], tape.loop->result(count + 1 + i)});
  }
  return tape;
}

Exprs branch_gradients(const OpView& choice, ValueRange captured, const Exprs& gradients) {
  check_captured(captured);
  ExprBuilder& b = choice.builder();
  const Exprs inputs = b.wrap(captured);
  const auto through = [&](const Block& branch) {
    const auto function = [&](const Exprs& copies) {
      ValueMapping mapping;
      return repeat_ops(ops_before_yield(branch), captured, copies, yield_of(branch)->operands(),
                        mapping);
    };
    Exprs results = pull_back(inputs, function, gradients);
    std::ranges::transform(results, inputs, results.begin(), gradient_or_zeros);
    return results;
  };
  Exprs results = b.branch(
      choice.input(), [&] { return through(choice.operation().body(0)); },
      [&] { return through(choice.operation().body(1)); });
  results.insert(results.begin(), Expr());  // For the condition.
  return results;
}

Exprs loop_gradients(ExprBuilder& b, const Tape& tape, ValueRange captured,
                     const Exprs& gradients) {
  check_captured(captured);
  const Operation& loop = *tape.loop;
  const std::size_t count = tape.carried_count;
  for (const Operation* user : users_of_carried_arrays(loop.body().arguments().first(count))) {
    const bool is_plain =
        reads_from_array(user) || user->is("pd_op.array_write_") || user->is("cf.yield");
    if (is_plain && user->block() == &loop.body()) continue;
    refuse("its body does more than read and write the elements of a tensor array");
  }

  // The loop that goes back carries a gradient for each carried float, and each captured value.
  std::vector<std::size_t> floats;
  Exprs initial;
  for (Value* result : loop.results().first(count)) {
    if (!is_differentiable(result)) continue;
    floats.push_back(result->index());
    initial.push_back(as_carried(gradients[result->index()], b.wrap(result)));
  }
  for (const Expr value : b.wrap(captured)) {
    initial.push_back(as_carried({}, value));
  }
  const auto by_place = [&](const Exprs& carried) {
    Exprs all(count);
    for (std::size_t i = 0; i < floats.size(); ++i) {
      all[floats[i]] = carried[i];
    }
    return all;
  };
  const Expr trips = b.wrap(tape.trip_count);
  const Exprs last = b.loop(trips, Expr(), initial, [&](Expr trip, const Exprs& carried) {
    const Exprs earlier = trip_gradients(tape, trips - 1 - trip, captured, by_place(carried));
    Exprs next;
    for (const std::size_t place : floats) {
      next.push_back(earlier[place]);
    }
    for (std::size_t i = 0; i < captured.size(); ++i) {
      next.push_back(
          sum_of_gradients(carried[floats.size() + i], earlier[count + i], b.wrap(captured[i])));
    }
    return Trip{next};
  });

  Exprs results = by_place(last);
  results.insert(results.begin(), Expr());  // For the condition.
  results.resize(loop.num_operands());
  results.insert(results.end(), last.begin() + std::ssize(floats), last.end());
  return results;
}

}  // namespace pirkit
