#include "convert/legacy/lower/legalize.h"

#include <algorithm>
#include <unordered_set>

#include "convert/legacy/lower/forms.h"
#include "convert/legacy/lower/objections.h"
#include "convert/legacy/lower/operands.h"
#include "convert/legacy/untranslated.h"
#include "passes/storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

/// Far above any real chain: only rewrites that undo each other reach it.
constexpr int kMostRounds = 24;

/// Whether all that `op` overwrites is a parameter, directly or as the result of an earlier write.
bool writes_only_parameters(const Operation& op,
                            const std::unordered_set<const Operation*>& earlier) {
  return std::ranges::all_of(Effects::of(op.context()).writes(op), [&](Alias alias) {
    const Value* target = op.operand(alias.operand);
    return !target || is_state(*target) || earlier.contains(target->defining_op());
  });
}

class Legalizer {
 public:
  Legalizer(Program& program, Runtime runtime)
      : program_(program), runtime_(runtime), fitter_(runtime) {}

  void run(Obstacles& obstacles) {
    note_visible_writes();
    // Ids rise, so each round looks only at the ops that the round before made.
    std::uint32_t first_new_id = 0;
    for (int round = 0; first_new_id < program_.op_id_limit(); ++round) {
      const std::uint32_t limit = program_.op_id_limit();
      origins_.resize(limit);
      walk(program_, [&](Operation& op) {
        if (op.id() >= first_new_id && op.id() < limit) visit(op, round);
      });
      first_new_id = limit;
    }
    eliminate_dead_code(program_);
    report(obstacles);
  }

 private:
  struct Refusal {
    const Operation* op;
    std::string reason;
  };

  /// A legacy op overwrites a variable by naming it as an output, which serves for parameters.
  void note_visible_writes() {
    for (const Operation* op : find_visible_writes(program_)) {
      if (runtime_ != Runtime::Paddle) {
        refusals_.push_back({op, "it overwrites a parameter, or a value that other ops read"});
      } else if (!writes_only_parameters(*op, visible_writes_)) {
        refusals_.push_back({op, "which values see its write depends on the path taken"});
      }
      visible_writes_.insert(op);
    }
  }

  const Operation& origin_of(const Operation& op) const {
    return op.id() < origins_.size() && origins_[op.id()] ? *origins_[op.id()] : op;
  }

  void visit(Operation& op, int round) {
    std::optional<std::string> reason = refusal_of(op, [&] {
      if (round >= kMostRounds) fail_internal("rewriting it does not come to an end");
      legalize_op(op);
    });
    if (reason) refusals_.push_back({&op, std::move(*reason)});
    origins_.resize(program_.op_id_limit(), &origin_of(op));
  }

  void legalize_op(Operation& op) {
    if (op.dialect() == "legacy") {
      if (runtime_ != Runtime::Paddle) refuse("{}", op.attr("reason").as_string());
      if (const Attribute name = op.find_attr(kUntypedAttr)) {
        refuse("PIR has no type for its variable {}", quote(name.as_string()));
      }
      return;
    }
    const Form* form = form_of(op);
    if (!form) refuse("it is not an op that pirkit knows");
    if (Value* size = fitter_.size_cast_back(op)) return replace(op, {size});
    const Support* support = form->support(runtime_);
    if (rewrite(op, form->rewrites) || (support && rewrite(op, support->rewrites))) return;

    const std::string objection = find_objection(op, *form, runtime_);
    if (objection.empty()) {
      if (form->rule) fitter_.fit(op, *form);
    } else if (const std::optional<DType> wider = wider_dtype(op, support)) {
      OpBuilder builder(op);
      replace(op, computed_in(*wider, builder, op));
    } else if (!rewrite(op, {find_decomposition(*form->def)})) {
      refuse("{}", objection);
    }
  }

  /// Applies the first of `rewrites` that has something to put in the place of `op`.
  bool rewrite(Operation& op, ListRef<Rewrite*> rewrites) {
    OpBuilder builder(op);
    for (Rewrite* function : rewrites) {
      std::vector<Value*> replacements = function ? function(builder, op) : std::vector<Value*>();
      if (replacements.empty()) continue;
      replace(op, std::move(replacements));
      return true;
    }
    return false;
  }

  void replace(Operation& op, std::vector<Value*> replacements) {
    if (visible_writes_.contains(&op)) refuse("it overwrites a parameter, and has no such form");
    replacements.resize(op.num_results());
    for (const Value* old : op.results()) {
      Value* replacement = replacements[old->index()];
      if (!replacement && old->has_uses()) {
        refuse("its result {} is used, and has no form in other ops", old->index());
      }
      if (replacement) keep_known_sizes(*replacement, old->type());
    }
    op.replace_with(replacements);
  }

  /// The analysis of the whole program knew more than a builder's look at a few ops.
  static void keep_known_sizes(Value& replacement, Type old) {
    const bool are_alike = old.is<TensorType>() && replacement.type().is<TensorType>() &&
                           old.dtype() == replacement.dtype() && old.rank() == replacement.rank();
    const auto unknown = [](Type type) { return std::ranges::count(type.dims(), kDynamic); };
    if (are_alike && unknown(old) < unknown(replacement.type())) replacement.set_type(old);
  }

  /// Blames the op of the user's program, and not what it was rewritten into.
  void report(Obstacles& obstacles) const {
    std::unordered_set<const Operation*> blamed;
    for (const auto& [op, reason] : refusals_) {
      const Operation& origin = origin_of(*op);
      const bool has_died = op->is_erased() && op->num_regions() == 0;
      if (has_died || !blamed.insert(&origin).second) continue;
      obstacles.add(origin, origin.name() == op->name()
                                ? reason
                                : strformat("it needs {}, and {}", op->name().str(), reason));
    }
  }

  Program& program_;
  Runtime runtime_;
  OperandFitter fitter_;
  std::unordered_set<const Operation*> visible_writes_;
  std::vector<const Operation*> origins_;  // By op id; null for an op of the user's program.
  std::vector<Refusal> refusals_;
};

}  // namespace

void legalize(Program& program, Runtime runtime, Obstacles& obstacles) {
  Legalizer(program, runtime).run(obstacles);
}

}  // namespace pirkit::legacy
