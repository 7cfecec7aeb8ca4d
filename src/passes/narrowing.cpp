// Nearly every model has int64 sizes and indices, and they fit in 32 bits. So this follows where
// each integer comes from and what it is used for. An op's `integers` clause says what it does with
// them.

#include "passes/narrowing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "ops/control_flow.h"
#include "ops/record_parser.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// How large the elements of an integer tensor may be.
enum class Magnitude : std::uint8_t {
  Small,  ///< A size, an index, a count or a small constant. Arithmetic on these fits too.
  Int32,
  Int64,
};

/// A float32 holds every integer up to here.
constexpr double kLargestSmall = 0x1p24;
/// A size times a larger factor is probably a hash, which may overflow, and not another size.
constexpr double kLargestFactor = 0x1p16;

/// What records call the tensor operands that hold indices or sizes.
constexpr auto kIndexOperands = std::to_array<std::string_view>(
    {"index", "indices", "i", "label", "length", "lengths", "sequence_length", "boxes_num",
     "rois_num", "out_size", "size_tensor", "number", "repeats"});

std::string_view kind_of(const Operation& op) {
  const OpDef* def = definition(op);
  const Clause* clause = def ? def->find_clause("integers") : nullptr;
  return clause ? lex(*clause).word() : std::string_view();
}

/// Undefined for what holds no tensor.
DType dtype_of(const Value* value) {
  Type type = value ? value->type() : Type();
  if (const auto* list = type.get_if<VectorType>()) {
    type = list->elements.empty() ? Type() : list->elements.front();
  }
  return type.dense() ? type.dtype() : DType::Undefined;
}

bool is_setting(const Operation& op, std::size_t index) {
  const OpDef* def = definition(op);
  return def && def->has_fixed_values && def->operands[index].mutable_type;
}

bool is_index(const Operation& op, std::size_t index) {
  const OpDef* def = definition(op);
  if (!def || !def->has_fixed_values) return false;
  const ValueDef& operand = def->operands[index];
  if (operand.mutable_type) {
    return operand.mutable_type->kind == AttrKind::IntArray || operand.name == "axis" ||
           operand.name == "k";
  }
  if (op.is("pd_op.embedding") || op.is("pd_op.one_hot")) return index == 0;
  return std::ranges::count(kIndexOperands, operand.name) > 0;
}

/// The largest magnitude in a constant, or infinity for any other value.
double magnitude_of(const Value* value) {
  const Operation* op = value->defining_op();
  if (op && op->is("pd_op.full")) return std::abs(op->attr("value").as_double());
  const std::optional<Tensor> constant = constant_tensor(value);
  if (!constant) return HUGE_VAL;
  double largest = 0;
  for (const double element : constant->to_doubles()) {
    largest = std::max(largest, std::abs(element));
  }
  return largest;
}

Magnitude magnitude_class(double magnitude) {
  if (magnitude <= kLargestSmall) return Magnitude::Small;
  return magnitude < 0x1p31 ? Magnitude::Int32 : Magnitude::Int64;
}

class Analysis {
 public:
  explicit Analysis(const Program& program)
      : reaches_(program.value_id_limit()), becomes_index_(program.value_id_limit()) {
    walk(program, [this](const Operation& op) { ops_.push_back(&op); }, WalkOrder::Post);
    for (const Operation* op : std::views::reverse(ops_)) {
      note_indices(*op);
    }
    // The reach of a value is the magnitude that it may have. One that rises in a loop's body
    // affects the start of the body, so this repeats until nothing rises.
    for (int round = 0; std::exchange(has_risen_, false); ++round) {
      gives_up_on_loops_ = round >= kMostRounds;
      visit(program.body());
    }
  }

  void report(std::string_view runtime, Integers integers, Obstacles& obstacles) const {
    for (const Operation* op : ops_) {
      if (computes_in_f64(*op)) {
        obstacles.add(*op, strformat("it computes in float64, and {} in float32", runtime));
      } else if (needs_64_bits(*op)) {
        obstacles.add(
            *op,
            strformat("its int64 values need not fit in 32 bits, in which {} computes", runtime));
      } else if (kind_of(*op) == "reduces" && widest_operand(*op) > Magnitude::Small) {
        obstacles.add(
            *op, strformat("its integers may pass 2^24, and {} reduces them in float32", runtime));
      } else if (integers == Integers::ThroughFloats && may_round(*op)) {
        obstacles.add(
            *op, strformat("its integers may pass 2^24, and {} takes them for floats", runtime));
      }
    }
  }

 private:
  static constexpr int kMostRounds = 8;

  /// An index fits in 32 bits, so the values that it is copied or computed from are assumed to fit.
  void note_indices(const Operation& op) {
    const std::string_view kind = kind_of(op);
    const bool hands_on = (kind == "moves" || kind == "adds" || kind == "multiplies") &&
                          op.num_results() == 1 && becomes_index_[op.result()->id()];
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      if (op.operand(i) && (hands_on || is_index(op, i)))
        becomes_index_[op.operand(i)->id()] = true;
    }
  }

  Magnitude reach_of(const Value* value) const {
    return value ? reaches_[value->id()] : Magnitude::Small;
  }

  /// Leaves out the operands that are indices.
  Magnitude widest_operand(const Operation& op) const {
    Magnitude widest = Magnitude::Small;
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      if (!is_index(op, i)) widest = std::max(widest, reach_of(op.operand(i)));
    }
    return widest;
  }

  void raise(const Value& value, Magnitude reach) {
    if (!is_integer(dtype_of(&value))) return;
    if (dtype_of(&value) != DType::I64) reach = std::min(reach, Magnitude::Int32);
    if (size_of(dtype_of(&value)) <= 2 || is_used_as_index(value)) return;
    has_risen_ = has_risen_ || reach > reaches_[value.id()];
    reaches_[value.id()] = std::max(reaches_[value.id()], reach);
  }

  static bool is_used_as_index(const Value& value) {
    for (const Use& use : value.uses()) {
      if (is_index(use.user(), use.index())) return true;
    }
    return false;
  }

  void visit(const Block& block) {
    for (const Operation& op : block) {
      if (is_while(op)) {
        visit_loop(op);
      } else if (op.num_regions() > 0) {
        visit_branches(op);
      } else {
        for (const Value* result : op.results()) {
          if (is_integer(dtype_of(result))) raise(*result, result_reach(*result));
        }
      }
    }
  }

  void visit_loop(const Operation& loop) {
    for (std::size_t i = 0; i < loop.num_results(); ++i) {
      const Value* next = yield_of(loop.body())->operand(i + 1);
      const Magnitude reach = std::max(reach_of(loop.operand(i + 1)), reach_of(next));
      raise(*loop.body().argument(i), gives_up_on_loops_ ? Magnitude::Int64 : reach);
      raise(*loop.result(i), gives_up_on_loops_ ? Magnitude::Int64 : reach);
    }
    visit(loop.body());
  }

  void visit_branches(const Operation& op) {
    for_each_block(op, [&](const Block& block) {
      visit(block);
      const Operation* yield = yield_of(block);
      for (std::size_t i = 0; yield && i < std::min(op.num_results(), yield->num_operands()); ++i) {
        raise(*op.result(i), reach_of(yield->operand(i)));
      }
    });
  }

  Magnitude result_reach(const Value& result) const {
    const Operation& op = *result.defining_op();
    const std::string_view kind = kind_of(op);
    if (op.num_operands() == 0) {
      const bool is_array = result.type().is<TensorArrayType>();
      return is_array ? Magnitude::Small : magnitude_class(magnitude_of(&result));
    }
    if (op.is("pd_op.cast") && is_float(op.operand(0)->dtype())) return Magnitude::Int64;
    if (op.is("pd_op.full_like") || op.is("pd_op.full_with_tensor")) {
      const Value* fill = op.operand(op.is("pd_op.full_like") ? 1 : 0);
      return is_float(fill->dtype()) ? magnitude_class(magnitude_of(fill)) : reach_of(fill);
    }
    // The later results of `topk`, `unique` and their kin are positions and counts.
    const bool is_position = result.index() > 0 && kind != "moves";
    if (is_position || kind == "measures" || kind == "locates") return Magnitude::Small;
    // An operand that does not fit has been reported, unless the result is an index.
    if (kind == "adds" || kind == "multiplies") {
      return dtype_of(&result) == DType::I64 || !may_overflow(op) ? Magnitude::Small
                                                                  : Magnitude::Int32;
    }
    return counts_from_zero(op) ? Magnitude::Small : widest_operand(op);
  }

  bool has_large_constant(const Operation& op) const {
    const Attribute bias = op.find_attr("bias");
    if (bias && bias.is_real() && std::abs(bias.as_double()) > kLargestSmall) return true;
    const auto is_large = [](const Value* factor) {
      return factor && magnitude_of(factor) > kLargestFactor && magnitude_of(factor) != HUGE_VAL;
    };
    return kind_of(op) == "multiplies" && std::ranges::any_of(op.operands(), is_large);
  }

  bool may_overflow(const Operation& op) const {
    return widest_operand(op) > Magnitude::Small || has_large_constant(op);
  }

  bool may_round(const Operation& op) const {
    if (op.num_results() == 0 || !is_integer(dtype_of(op.result()))) return false;
    if (op.num_regions() > 0 || op.is("pd_op.cast") || becomes_index_[op.result()->id()])
      return false;
    const std::string_view kind = kind_of(op);
    const bool is_exact =
        kind == "moves" || kind == "measures" || kind == "adds" || op.is("pd_op.fetch");
    return !is_exact && may_overflow(op);
  }

  bool needs_64_bits(const Operation& op) const {
    const std::string_view kind = kind_of(op);
    if (kind == "adds" || kind == "multiplies") {
      if (dtype_of(op.result()) != DType::I64) return false;
      // The low bits of a sum or a product depend on the low bits of the operands alone.
      return may_overflow(op) && !becomes_index_[op.result()->id()];
    }
    if (kind == "moves" || kind == "measures" || op.is("cf.yield") || is_while(op)) return false;
    const bool narrows = op.is("pd_op.cast") && is_integer(op.result()->dtype());
    return widest_operand(op) == Magnitude::Int64 && !narrows && !counts_from_zero(op);
  }

  /// If an `arange` has a small start and step, its elements are bounded by its size, which is
  /// small.
  bool counts_from_zero(const Operation& op) const {
    return op.is("pd_op.arange") && reach_of(op.operand(0)) == Magnitude::Small &&
           reach_of(op.operand(2)) == Magnitude::Small;
  }

  static bool computes_in_f64(const Operation& op) {
    const std::string_view kind = kind_of(op);
    if (kind == "measures" || op.is("builtin.combine")) return false;
    // An output is reported only if the op that computes it is not.
    const Operation* source = op.is("pd_op.fetch") ? op.operand(0)->defining_op() : nullptr;
    if (source && computes_in_f64(*source)) return false;
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      const Value* operand = op.operand(i);
      if (dtype_of(operand) != DType::F64 || is_setting(op, i)) continue;
      // A constant that is only cast to float32 gives the same value if it is stored as float32.
      const bool rounds = op.is("pd_op.cast") && op.result()->dtype() == DType::F32;
      if (!rounds || !constant_tensor(operand)) return true;
    }
    return false;
  }

  std::vector<const Operation*> ops_;  // Each after those in its regions.
  std::vector<Magnitude> reaches_;     // By value id.
  std::vector<bool> becomes_index_;    // By value id.
  bool has_risen_ = true;
  bool gives_up_on_loops_ = false;
};

}  // namespace

Obstacles find_narrowed_ops(Program& program, std::string_view runtime, Integers integers) {
  make_functional(program);
  eliminate_dead_code(program);
  Obstacles obstacles;
  Analysis(program).report(runtime, integers, obstacles);
  return obstacles;
}

}  // namespace pirkit
