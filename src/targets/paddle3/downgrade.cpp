#include "targets/paddle3/downgrade.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "import/pir/history.h"
#include "import/pir/meanings.h"
#include "import/pir/repairs.h"
#include "import/pir/versions.h"
#include "pirkit/decompose.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/verify.h"
#include "pirkit/passes/passes.h"
#include "rewrite/once.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/predictor/workarounds.h"

namespace pirkit {
namespace {

using versions::Change;

// Undoing one change.

void check_float_survives(const Operation& op, const Change::Widened& widened, double value) {
  const auto narrow = static_cast<float>(value);
  if (narrow == value || std::isnan(value)) return;
  if (narrow == 0) refuse("{} is 0 as an f32", value);
  // For any other operand, the kernel rounds the threshold itself.
  if (widened.is_threshold && op.operand(0)->dtype() == DType::F64) {
    refuse("{} is a threshold for f64 values, and would move as an f32", value);
  }
}

Attribute narrowed(const Operation& op, const Change::Widened& widened) {
  const Attribute value = op.attr(widened.attribute->name);
  try {
    if (widened.narrow_type.kind == AttrKind::F32) {
      const bool is_array = widened.narrow_type.is_array;
      for (const double number : is_array ? value.as_doubles() : std::vector{value.as_double()}) {
        check_float_survives(op, widened, number);
      }
    }
    return coerce(op.context(), value, widened.narrow_type);
  } catch (const Error& error) {
    refuse("attribute {}: {}", quote(widened.attribute->name), error.cause());
  }
}

/// Refuses if the form before `change` cannot hold what `op` says.
void check_can_undo(const Operation& op, const OpDef& def, const Change& change) {
  const auto refuse_new = [&](std::string_view what, std::string_view name) {
    refuse("it needs {} {}, which came with {}", what, quote(name), release_name(change.version));
  };
  for (const Change::Widened& widened : change.widened) {
    narrowed(op, widened);
  }
  for (const auto& [attribute, neutral] : change.attributes) {
    if (op.attr(attribute->name) != neutral) refuse_new("attribute", attribute->name);
  }
  for (const std::size_t index : change.operands) {
    if (op.operand(index)) refuse_new("operand", def.operands[index].name);
  }
  for (const Value* result : op.results().last(change.results)) {
    if (result->has_uses()) refuse_new("result", def.results[result->index()].name);
  }
}

Operation& undo(Operation& op, const OpDef& def, const Change& change) {
  if (change.migration) return change.migration->downgrade(op);
  check_can_undo(op, def, change);
  for (const Change::Widened& widened : change.widened) {
    op.set_attr(widened.attribute->name, narrowed(op, widened));
  }
  for (const Change::Gained& gained : change.attributes) {
    op.remove_attr(gained.attribute->name);
  }
  for (const std::size_t index : std::views::reverse(change.operands)) {
    std::vector<Value*> operands = op.operands().to_vector();
    operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(index));
    op.set_operands(operands);
  }
  if (change.results == 0) return op;
  const ValueRange kept = op.results().first(op.num_results() - change.results);
  return versions::with_result_types(op, types_of(kept));
}

/// Gradients do not always mean training. A program that comes with its weights may use them for
/// inference, as a model of physics does to compute forces. So may one that needs no weights.
bool is_for_inference(const Program& program) {
  if (outputs_of(program).empty()) return false;
  if (is_training(program) && parameters_of(program).empty()) return true;
  return !program.weights().empty() || !is_startup_or_training(program);
}

/// Whether the readers of the output have an op.
using Accepts = FunctionRef<bool(const OpDef&)>;

class Downgrader {
 public:
  /// With `spells_out_custom_ops`, a custom op goes if a record says how, so that Paddle needs no
  /// library for it.
  Downgrader(Program& program, bool spells_out_custom_ops)
      : program_(program),
        spells_out_custom_ops_(spells_out_custom_ops),
        histories_(program.context().extension<versions::Histories>()) {}

  /// With `newest_reader`, also works around the predictors up to that of this version.
  void convert_to(int version, std::optional<int> newest_reader, Obstacles& obstacles) {
    const auto has_op = [&](const OpDef& def) {
      const bool is_custom = def.name.str().starts_with("custom_op.");
      return !histories_.name_in(def, version).empty() && !(is_custom && spells_out_custom_ops_);
    };
    replace_ops(has_op, obstacles);
    earlier_version_ = std::exchange(program_.header().version, version);
    if (newest_reader)
      predictor::apply_workarounds(program_, *newest_reader, rules_for(has_op), obstacles);
    has_failed_ = !obstacles.empty();
    // New ops get inferred types, which may contradict those that a model declares wrongly.
    if (program_.op_id_limit() > ops_at_first_) verify(program_);
    walk(program_, [&](Operation& op) { obstacles.attempt(op, [&] { convert_op(op, version); }); });
    const bool is_for_any = earlier_version_ == kNoPirVersion;
    obstacles.throw_if_any("convert for " + (is_for_any ? "Paddle 3" : release_name(version)));
  }

  /// Rewrites the program, if it can, so that its oldest form runs alike in every release. If it
  /// cannot, returns the name of an op that is in the way.
  std::optional<std::string_view> make_portable() {
    const auto is_portable = [this](const OpDef& def) {
      const versions::History& history = histories_.of(def);
      return history.since == kOldestPirVersion && !history.is_bridged_one_way &&
             (history.changes.empty() || history.is_patched);
    };
    // Nothing is rewritten in vain where the answer is plain.
    const auto may_become_portable = [&](const Operation&, const OpDef& def) {
      return is_portable(def) || def.find_clause("decompose") ||
             (def.functional && is_portable(*def.functional));
    };
    if (const auto name = first_op_that_fails(may_become_portable)) return name;

    Obstacles ignored;  // Their ops stay, and are found below.
    replace_ops(is_portable, ignored);
    return first_op_that_fails([&](const Operation& op, const OpDef& def) {
      const auto can_undo = [&](const Change& change) {
        return ignored.attempt(op, [&] { check_can_undo(op, def, change); });
      };
      return is_portable(def) && std::ranges::all_of(histories_.of(def).changes, can_undo);
    });
  }

 private:
  std::optional<std::string_view> first_op_that_fails(
      FunctionRef<bool(const Operation&, const OpDef&)> test) const {
    std::optional<std::string_view> name;
    walk(program_, [&](const Operation& op) {
      const OpDef* def = definition(op);
      if (def && !test(op, *def)) name = op.name();
      return name ? WalkResult::Stop : WalkResult::Continue;
    });
    return name;
  }

  /// Writes the ops that are not accepted in others, as far as their records tell how.
  static ConversionRules rules_for(Accepts accepts) {
    const auto lower = [accepts](const OpView& op) {
      const OpDef* def = definition(op.operation());
      return def && !accepts(*def) ? decompose(op) : Exprs();
    };
    return {.lower = lower, .keeps_declared_types = true};
  }

  void replace_ops(Accepts accepts, Obstacles& obstacles) {
    const auto is_lacking = [&](const Operation& op) {
      return definition(op) && !accepts(*definition(op));
    };
    if (!any_op(program_, is_lacking)) return;
    const auto is_lacking_in_place = [&](const Operation& op) {
      return op.is_in_place() && is_lacking(op) && definition(op)->functional;
    };
    if (any_op(program_, is_lacking_in_place)) make_functional(program_);
    legalize(program_, rules_for(accepts), obstacles);
    // A decomposition may give an operand back, or carry it through a loop.
    isolate_storage(program_);
  }

  void convert_op(Operation& op, int version) {
    if (op.dialect() == "legacy") {
      const auto* reason = op.find_attr("reason").get_if<std::string>();
      refuse("{}", reason ? *reason : "it has no form in PIR");
    }
    const OpDef* def = definition(op);
    if (!def) {
      if (op.dialect() != "pd_op" || version == earlier_version_) return;
      refuse("no record says whether {} has this op", release_name(version));
    }

    const versions::History& history = histories_.of(*def);
    const Identifier name = histories_.name_in(*def, version);
    if (name.empty()) {
      if (def->find_clause("decompose") && has_failed_) return;  // Its decomposition was refused.
      if (history.since > kNewestPirVersion) refuse("Paddle has no such op");
      refuse("the op came with {}", release_name(history.since));
    }
    Operation* older = &op;
    for (const Change& change : std::views::reverse(history.changes)) {
      if (change.version > version) older = &undo(*older, *def, change);
    }
    if (name != older->name()) older->set_name(name);
  }

  Program& program_;
  bool spells_out_custom_ops_;
  versions::Histories& histories_;
  bool has_failed_ = false;
  int earlier_version_ = kNoPirVersion;
  const std::uint32_t ops_at_first_ = program_.op_id_limit();
};

}  // namespace

std::vector<std::string> downgrade(Program& program, std::optional<int> target, bool workarounds) {
  std::vector<std::string> notes;
  Downgrader downgrader(program, target.has_value());
  int version = target.value_or(program.header().version);
  const int newest_reader = version == kNoPirVersion ? kNewestPirVersion : version;
  // A PIR program without a target stays as it is.
  const bool may_change = target || version == kNoPirVersion;
  workarounds = workarounds && may_change && is_for_inference(program);
  if (workarounds) predictor::spell_out_gradients(program);
  if (program.header().version == kNoPirVersion || workarounds) isolate_updates(program);
  Obstacles obstacles;
  if (newest_reader != program.header().version) {
    bridge_divergences(program, [&](const Operation&) { return newest_reader; }, obstacles);
  }
  // From here on, having no version means being bound for every release.
  if (version == kNoPirVersion || program.header().version == kNoPirVersion)
    program.header().version = version;
  if (version == kNoPirVersion || target > kOldestPirVersion) {
    versions::mend_inputs_named_as_outputs(program, notes);
  }
  emulate_special_cases(program, version, obstacles);
  if (version == kNoPirVersion) {
    const std::optional<std::string_view> obstacle = downgrader.make_portable();
    const std::string newest = release_name(kNewestPirVersion);
    version = obstacle ? kNewestPirVersion : kOldestPirVersion;
    notes.push_back(obstacle
                        ? strformat("the result is for {}, since {} has no form that every release "
                                    "loads; --target picks another",
                                    newest, *obstacle)
                        : "the result loads in Paddle 3.0, 3.1, 3.2 and 3.3");
  }
  downgrader.convert_to(version, workarounds ? std::optional(newest_reader) : std::nullopt,
                        obstacles);
  versions::mend_trainable(program, target.has_value(), notes);
  return notes;
}

}  // namespace pirkit
