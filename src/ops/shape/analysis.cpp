// One walk in program order is enough unless something flows backwards: around a loop, through a
// tensor array, or through an in-place op that resizes its operand. The walk starts by assuming
// that none of these changes a size, notes each one that does, and repeats until it reaches a
// fixed point. The notes are kept for all rounds, so an inner loop does not start from the
// beginning in each round of an outer one.

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "ops/shape/clause.h"
#include "ops/shape/shared_memory.h"
#include "ops/shape/types.h"
#include "ops/shape/variation.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "support/format.h"

namespace pirkit {
namespace {

using Kind = ValueShape::Kind;

// After this many rounds, sizes and then ranks that may still change are taken as unknown. This
// bounds the number of rounds.
constexpr int kRoundsForSizes = 8;
constexpr int kRoundsForRanks = 16;

ValueShape without_contents(ValueShape shape) {
  shape.contents.clear();
  return shape;
}

bool is_input(const Operation& op) {
  return (op.is("pd_op.data") || op.is("pd_op.feed")) && op.num_results() == 1;
}

}  // namespace

class ShapeAnalysis::Walker {
 public:
  Walker(const Program& program, ShapeBasis basis)
      : basis_(basis), memory_(program), shapes_(program.value_id_limit()) {
    name_input_sizes(program);
    settle([&] { visit(program.body()); });
  }

  const std::vector<Fault>& faults() const { return faults_; }

  const ValueShape& of(const Value& value) {
    if (value.type().is<TensorArrayType>()) return array_of(value).elements;
    return value.id() < shapes_.size() ? shapes_[value.id()] : nothing_;
  }

  const ValueShape& of(const Value* value) { return value ? of(*value) : nothing_; }

  void visit(const Operation& op) {
    if (op.num_regions() == 0) return visit_plain(op);
    if (op.is("pd_op.if")) return visit_if(op);
    if (op.is("pd_op.while")) return visit_while(op);
    for (const Region* region : op.regions()) {
      for (const Block* block : region->blocks()) {
        visit_with_declared_arguments(*block);
      }
    }
    const bool yields_results = op.is("pd_op.pylayer") || op.is("builtin.group");
    for (const Value* result : op.results()) {
      const bool has_body = yields_results && !op.region(0).blocks().empty();
      define(*result, has_body ? of(yielded(op.body(), result->index())) : unsized(*result));
    }
  }

 private:
  struct Array {
    ValueShape elements = {.kind = Kind::Array, .is_empty_array = true};
    bool has_been_read = false;
  };

  Dim new_symbol() { return Dim::symbol(next_symbol_++); }

  void name_input_sizes(const Program& program) {
    std::map<std::string_view, Dim> named;
    for (const Operation& op : program.body()) {
      if (!is_input(op)) continue;
      ValueShape& shape = inputs_[&op] = ValueShape::of(op.result()->type());
      const auto* names = op.find_attr(kDimNamesAttr).get_if<ArrayAttr>();
      for (std::size_t i = 0; names && i < std::min(names->size(), shape.dims.size()); ++i) {
        const auto* name = (*names)[i].get_if<std::string>();
        if (shape.dims[i].is_known() || !name || name->empty()) continue;
        if (!named.contains(*name)) named[*name] = Dim::symbol(next_symbol_++, *name);
        shape.dims[i] = named[*name];
      }
      name_unknown_sizes(shape, [&] { return new_symbol(); });
    }
    input_symbols_ = next_symbol_;
  }

  /// Repeats `round` until it learns nothing new. Only the last round leaves symbols and faults.
  void settle(FunctionRef<void()> round) {
    const std::uint32_t first_symbol = next_symbol_;
    const std::size_t fault_count = faults_.size();
    const int outer_rounds = rounds_;
    for (;; ++rounds_) {
      const std::size_t surprises = surprises_;
      round();
      if (surprises == surprises_) break;
      next_symbol_ = first_symbol;
      faults_.resize(fault_count);
    }
    rounds_ = outer_rounds;
  }

  void visit(const Block& block) {
    for (const Operation& op : block) {
      visit(op);
    }
  }

  void visit_with_declared_arguments(const Block& block) {
    for (const ValueRange arguments : {block.arguments(), block.keyword_arguments()}) {
      for (const Value* argument : arguments) {
        define(*argument, unsized(*argument));
      }
    }
    visit(block);
  }

  /// A block that never runs may hold ops whose operands do not fit. Those are not faults.
  void visit(const Block& block, bool may_run) {
    const std::size_t fault_count = faults_.size();
    visit(block);
    if (!may_run) faults_.resize(fault_count);
  }

  void visit_plain(const Operation& op) {
    if (op.num_results() == 0) return;
    // A result without a type is not inferred: if it is a list, no declared type limits its length.
    if (op.num_results() == 1 && !op.result()->type() && !op.is_in_place()) {
      return define(*op.result(), {});
    }
    std::vector<ValueShape> results = infer(op);
    if (op.is_in_place()) note_resizing(op, results);
    const bool takes_declared = basis_ == ShapeBasis::Declared && has_declared_operands(op);
    for (const Value* result : op.results()) {
      ValueShape& shape = results[result->index()];
      if (takes_declared) take_declared_sizes(shape, ValueShape::of(result->type()));
      if (result->type().is<TensorArrayType>()) {
        write_array(*result, std::move(shape));
      } else {
        define(*result, std::move(shape));
      }
    }
  }

  std::vector<ValueShape> infer(const Operation& op) {
    if (const auto input = inputs_.find(&op); input != inputs_.end()) return {input->second};
    if (is_placeholder(op.result())) return {unsized(*op.result())};
    const auto lookup = [&](const Value& value) -> const ValueShape& { return read(value); };
    try {
      if (has_shape_rule(op)) return apply_shape_rule(op, lookup, [&] { return new_symbol(); });
    } catch (const Error& error) {
      rethrow_if_internal(error);
      if (error.kind() != ErrorKind::Unconvertible) {
        faults_.push_back({&op, with_operand_shapes(error.cause(), op, lookup)});
      }
    }
    // Declared sizes may be wrong: for a detection op, Paddle declares the largest possible number
    // of rows. So they are trusted only for an op without operands, such as a parameter.
    const bool trusts_declared = op.num_operands() == 0 && !has_shape_rule(op);
    std::vector<ValueShape> results;
    for (const Value* result : op.results()) {
      results.push_back(trusts_declared ? ValueShape::of(result->type()) : unsized(*result));
    }
    return results;
  }

  /// Whether the operands are still those for which the op's results were declared.
  bool has_declared_operands(const Operation& op) {
    return std::ranges::all_of(op.operands(), [&](const Value* operand) {
      return !operand || implies(of(*operand), operand->type());
    });
  }

  void define(const Value& value, ValueShape shape) {
    if (!value.type()) shape = {};
    name_unknown_sizes(shape, [&] { return new_symbol(); });
    if (!shape.contents.empty() && memory_.is_volatile(value)) shape.contents.clear();
    if (const auto found = resized_.find(&value); found != resized_.end()) {
      // An in-place op changes these sizes, so they stay unknown and get no symbol.
      shape = found->second.widen(std::move(shape));
    }
    if (value.id() >= shapes_.size()) shapes_.resize(value.program().value_id_limit());
    shapes_[value.id()] = std::move(shape);
  }

  void note(Variation& variation, const ValueShape& first, const ValueShape& later) {
    const Variation before = variation;
    variation.note(first, later);
    if (rounds_ >= kRoundsForSizes) {
      variation.contents = true;
      variation.axes.set();
    }
    if (rounds_ >= kRoundsForRanks) variation.rank = true;
    if (variation != before) ++surprises_;
  }

  void note_resizing(const Operation& op, const std::vector<ValueShape>& results) {
    const OpDef* def = definition(op);
    if (!def) return;
    for (const Alias& alias : def->overwrites) {
      const Value* operand = op.operand(alias.operand);
      if (!operand || of(*operand).kind != Kind::Tensor) continue;
      const ValueShape& after = results[alias.result];
      if (after.kind != Kind::Tensor || after.dims == of(*operand).dims) continue;
      if (!resized_.contains(operand) && !is_read_after(*operand, op)) continue;
      note(resized_[operand], of(*operand), after);
      resized_[op.result(alias.result)] = resized_[operand];  // The two are one tensor.
    }
  }

  Array& array_of(const Value& value) { return arrays_[memory_.array_of(value)]; }

  const ValueShape& read(const Value& value) {
    if (value.type().is<TensorArrayType>()) array_of(value).has_been_read = true;
    return of(value);
  }

  void write_array(const Value& value, ValueShape written) {
    for (Dim& dim : written.dims) {
      // Any other symbol may stand for another size by the time that the element is read.
      if (rounds_ >= kRoundsForSizes || !dim.has_only_symbols_below(input_symbols_)) dim = {};
    }
    if (rounds_ >= kRoundsForRanks) written = {};
    Array& array = array_of(value);
    ValueShape joined = either(array.elements, written);
    const auto known_sizes = [](const ValueShape& shape) {
      return std::ranges::count(shape.dims, true, &Dim::is_known);
    };
    const bool is_new = joined.kind != array.elements.kind ||
                        joined.is_empty_array != array.elements.is_empty_array ||
                        known_sizes(joined) != known_sizes(array.elements);
    if (is_new && array.has_been_read) ++surprises_;
    array.elements = std::move(joined);
  }

  /// The value of an op's first operand, as 0 or 1 if that is known.
  Dim condition_of(const Operation& op) {
    const ValueShape& condition = of(op.operand(0));
    return condition.contents.size() == 1 ? as_integer(condition.contents[0]) : Dim();
  }

  void visit_if(const Operation& op) {
    const Dim condition = condition_of(op);
    for (const std::size_t branch : {0, 1}) {
      const std::int64_t skipped_at = branch == 0 ? 0 : 1;  // The first branch runs if it is true.
      const bool may_run = condition != skipped_at;
      if (!op.region(branch).blocks().empty()) visit(op.body(branch), may_run);
    }
    for (const Value* result : op.results()) {
      const Value* if_true = yielded(op.body(0), result->index());
      const Value* if_false = yielded(op.body(1), result->index());
      if (condition.constant()) {
        define(*result, of(condition == 0 ? if_false : if_true));
      } else if (is_placeholder(if_true) || is_placeholder(if_false)) {
        if (is_placeholder(if_true)) std::swap(if_true, if_false);
        define(*result, without_contents(of(if_true)));
        define(*if_false, of(*result));
      } else {
        define(*result, either(of(if_true), of(if_false)));
      }
    }
  }

  /// What a loop's variable is before any iteration and after it.
  ValueShape carried(const Operation& loop, std::size_t index) {
    const ValueShape& first = of(loop.operand(index + 1));
    if (first.kind != Kind::Tensor) return {};
    return variations_[loop.body().argument(index)].widen(first);
  }

  void visit_loop_body(const Operation& loop) {
    const Block& body = loop.body();
    for (const Value* argument : body.arguments()) {
      define(*argument, carried(loop, argument->index()));
    }
    visit(body, condition_of(loop) != 0);
    for (const Value* argument : body.arguments()) {
      const ValueShape first = carried(loop, argument->index());
      if (first.kind != Kind::Tensor) continue;
      note(variations_[argument], first, of(yielded(body, argument->index() + 1)));
    }
  }

  void visit_while(const Operation& op) {
    if (is_in_loop_) {
      visit_loop_body(op);
    } else {
      is_in_loop_ = true;
      settle([&] { visit_loop_body(op); });
      is_in_loop_ = false;
    }
    for (const Value* result : op.results()) {
      const std::size_t index = result->index();
      if (!is_placeholder(op.operand(index + 1))) {
        define(*result, carried(op, index));
        continue;
      }
      // The variable has no value before the loop, so the result has the shape that the body
      // yields.
      define(*result, without_contents(of(yielded(op.body(), index + 1))));
      define(*op.operand(index + 1), of(*result));
      if (!op.body().argument(index)->has_uses()) define(*op.body().argument(index), of(*result));
    }
  }

  ShapeBasis basis_;
  SharedMemory memory_;
  std::deque<ValueShape> shapes_;  // Growing it leaves references valid.
  ValueShape nothing_;
  std::vector<Fault> faults_;
  std::uint32_t next_symbol_ = 0;
  std::uint32_t input_symbols_ = 0;
  std::unordered_map<const Operation*, ValueShape> inputs_;
  bool is_in_loop_ = false;

  // What is kept from round to round.
  std::unordered_map<const Value*, Variation> variations_;
  std::unordered_map<const Value*, Variation> resized_;
  std::unordered_map<const Value*, Array> arrays_;
  std::size_t surprises_ = 0;  // Counts the assumptions found wrong. Each forces another round.
  int rounds_ = 0;
};

ShapeAnalysis::ShapeAnalysis(const Program& program, ShapeBasis basis)
    : walker_(std::make_unique<Walker>(program, basis)) {}

ShapeAnalysis::~ShapeAnalysis() = default;

const ValueShape& ShapeAnalysis::of(const Value& value) const {
  return walker_->of(value);
}

const std::vector<Fault>& ShapeAnalysis::faults() const {
  return walker_->faults();
}

Type ShapeAnalysis::type_of(const Value& value) const {
  if (!value.type()) return {};
  Context& context = value.program().context();
  const bool is_lost = of(value).kind == Kind::Other && value.type().is<TensorType>();
  return to_type(context, is_lost ? unsized(value) : of(value), value.type());
}

}  // namespace pirkit
