// Suggests where to cut a program, so that the ops which a target refuses are left out.

#include <algorithm>
#include <ranges>

#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/traits.h"
#include "pirkit/passes/surgery.h"

namespace pirkit {
namespace {

/// What `op` and the ops in it read from outside it, with combined vectors taken apart.
std::vector<Value*> values_read_by(Operation& op) {
  std::vector<Value*> whole = op.operands().to_vector();
  std::ranges::copy(captured_values(op), std::back_inserter(whole));
  std::vector<Value*> values;
  for (Value* const& value : whole) {
    const ValueRange parts = combined_values(value).value_or(ValueRange(&value, 1));
    std::ranges::copy_if(parts, std::back_inserter(values), std::identity());
  }
  return values;
}

/// In rising order: a value is of the highest kind among those that it is computed from. `Lost`
/// means that it needs one of the avoided ops.
enum class Origin : std::uint8_t { Constant, Input, Computed, Lost };

class CutFinder {
 public:
  CutFinder(const Program& program, ListRef<const Operation*> avoided)
      : program_(program),
        origins_(program.op_id_limit(), Origin::Constant),
        is_wanted_(program.op_id_limit()) {
    for (const Port& input : inputs_of(program)) {
      origins_[input.op->id()] = Origin::Input;
    }
    for (const Operation* op : avoided) {
      origins_[outermost(*op).id()] = Origin::Lost;
    }
    for (Operation& op : program.body()) {
      for (const Value* value : values_read_by(op)) {
        const Origin read = origin_of(*value);
        Origin& origin = origins_[op.id()];
        origin = std::max(origin, read == Origin::Input ? Origin::Computed : read);
      }
    }
  }

  /// The computed values that an output, or a lost op that an output needs, reads.
  std::vector<const Value*> find_frontier() {
    std::vector<const Value*> frontier;
    for (Operation* op = program_.body().last_op(); op; op = op->previous()) {
      if (!is_wanted_[op->id()] && !op->is("pd_op.fetch")) continue;
      const std::vector<Value*> values = values_read_by(*op);
      for (Value* value : std::views::reverse(values)) {
        if (origin_of(*value) < Origin::Computed) continue;
        // A cut needs a tensor with a name. Otherwise it moves on to what the value is made of.
        const bool can_cut = value->type().is<TensorType>() && !value->name().empty();
        if (origin_of(*value) == Origin::Lost || !can_cut) {
          is_wanted_[value->defining_op()->id()] = true;
        } else {
          frontier.push_back(value);
        }
      }
    }
    std::ranges::reverse(frontier);
    return frontier;
  }

 private:
  Origin origin_of(const Value& value) const {
    return value.defining_op() ? origins_[value.defining_op()->id()] : Origin::Constant;
  }

  const Program& program_;
  std::vector<Origin> origins_;
  std::vector<bool> is_wanted_;
};

}  // namespace

std::vector<NmsInputs> nms_inputs(const Program& program) {
  std::vector<NmsInputs> found;
  walk(program, [&](Operation& op) {
    if (has_trait(op, "suppresses")) found.push_back({&op, values_read_by(op)});
  });
  return found;
}

std::optional<std::vector<std::string>> cut_avoiding(const Program& program,
                                                     ListRef<const Operation*> ops) {
  std::vector<std::string> names;
  std::vector<bool> is_listed(program.value_id_limit());
  for (const Value* value : CutFinder(program, ops).find_frontier()) {
    if (!is_listed[value->id()]) names.emplace_back(value->name());
    is_listed[value->id()] = true;
  }
  if (names.empty()) return std::nullopt;
  return names;
}

}  // namespace pirkit
