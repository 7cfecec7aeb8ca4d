#include "pirkit/rewrite/legalize.h"

#include <algorithm>
#include <ranges>

#include "ops/bad_edit.h"
#include "ops/control_flow.h"
#include "ops/effects.h"
#include "ops/obstacles.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "rewrite/dataflow_order.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// Far above any real chain of rewrites: only a cycle reaches it.
constexpr std::size_t kLongestAncestry = 128;

// Some decompositions grow with the value of an attribute. So rewrites may make only a fixed number
// of ops, plus some for each op of the source program.
constexpr std::size_t kSpareOps = std::size_t{1} << 20;
constexpr std::size_t kOpsPerSourceOp = 256;

/// Whether another op, or the next run, may see what `op` overwrites.
bool has_visible_write(const Operation& op) {
  return std::ranges::any_of(Effects::of(op.context()).writes(op), [&](Alias alias) {
    const Value* target = op.operand(alias.operand);
    if (!target || !target->type().is<TensorType>()) return false;
    const Operation* source = target->defining_op();
    if (is_persistable(*target) || (source && source->is_in_place())) return true;
    const UseRange uses = target->uses();
    return std::any_of(uses.begin(), UseRange::end(), [&](const Use& use) {
      return use.user().block() != op.block() || op.is_before(use.user());
    });
  });
}

/// Gives the users of a list its tensors, so that the rules see where each comes from.
void forward_parts(const Value& list) {
  const std::optional<ValueRange> parts = combined_values(&list);
  if (!parts) return;
  for (const Use& use : list.uses()) {
    Operation& user = use.user();
    if (user.is("builtin.split") && user.num_results() == parts->size()) user.replace_with(*parts);
    if (user.is("builtin.slice")) user.replace_with({(*parts)[user.attr("index").as_int()]});
  }
}

/// The readers of a list rely on its declared length.
void check_length(const Value& old, const Value& replacement) {
  const auto* declared = old.type().get_if<VectorType>();
  const auto* made = replacement.type().get_if<VectorType>();
  if (!declared || !made || declared->elements.size() == made->elements.size()) return;
  fail_invalid("it gives {} tensors where {} are expected", made->elements.size(),
               declared->elements.size());
}

const Clause* users_decomposition(const Operation& op) {
  const Clause* clause = definition(op) ? definition(op)->find_clause("decompose") : nullptr;
  return clause && !clause->is_builtin ? clause : nullptr;
}

}  // namespace

class Legalizer::Run {
 public:
  Run(Legalizer& legalizer, const ConversionRules& rules)
      : legalizer_(legalizer),
        program_(legalizer.program_),
        rules_(rules),
        builder_(program_.body(), rules.capabilities),
        first_made_(program_.op_id_limit()) {}

  bool run() {
    // A rewrite may also put ops where the walk has been.
    for (std::uint32_t seen = 0; seen != program_.op_id_limit();) {
      seen = program_.op_id_limit();
      visit(program_.body());
    }
    if (program_.op_id_limit() > first_made_) erase_unused(program_.body());
    return has_replaced_;
  }

 private:
  /// Whether the op can be erased: its results are unused, and it has no effect.
  bool is_dead(const Operation& op) const {
    if (op.has_uses() || op.is_in_place() || last_ops_.contains(&op)) return false;
    return op.num_regions() > 0 || (op.num_results() > 0 && effect_of(op) != Effect::Stateful);
  }

  void visit(Block& block) {
    Operation* op = rules_.goes_backwards ? block.last_op() : block.first_op();
    while (op) {
      if (!visit(*op)) {
        for_each_block(*op, [this](Block& inner) { visit(inner); });
        op = rules_.goes_backwards ? op->previous() : op->next();
      } else {
        // What has taken its place comes next.
        op = rules_.goes_backwards ? last_made_ : first_of_replacement(block);
      }
    }
  }

  /// The first of the ops that the last rewrite made, or else the op after them.
  Operation* first_of_replacement(const Block& block) const {
    Operation* op = last_made_;
    while (op && op->id() >= first_of_rewrite_) {
      op = op->previous();
    }
    return op ? op->next() : block.first_op();
  }

  /// Returns whether the op is gone.
  bool visit(Operation& op) {
    if (op.id() >= is_visited_.size()) is_visited_.resize(std::size_t{2} * program_.op_id_limit());
    if (is_visited_[op.id()]) return false;
    is_visited_[op.id()] = true;
    first_of_rewrite_ = program_.op_id_limit();
    if (rules_.goes_backwards && op.num_regions() == 0 && is_dead(op)) {
      last_made_ = op.previous();
      op.erase();
      return true;
    }
    try {
      return convert(op);
    } catch (Error& error) {
      error.add_place(describe(legalizer_.origin_of(op)));
      throw;
    }
  }

  bool convert(Operation& op) {
    std::string reason;
    Outcome outcome = Outcome::Stays;
    for (const Rewrite& rewrite :
         rules_.rewrites ? rules_.rewrites(op) : std::span<const Rewrite>()) {
      if (outcome == Outcome::Stays && !has_made(rewrite, op))
        outcome = attempt(rewrite, op, reason);
    }
    if (outcome == Outcome::Stays) outcome = attempt(rules_.lower, op, reason);
    if (outcome != Outcome::Refused) return outcome == Outcome::Replaced;
    if (attempt(rules_.fallback, op, reason) == Outcome::Replaced) return true;
    legalizer_.refuse(op, std::move(reason));
    return false;
  }

  enum class Outcome : std::uint8_t { Stays, Replaced, Refused };

  Outcome attempt(const Rewrite& rewrite, Operation& op, std::string& reason) {
    if (!rewrite) return Outcome::Stays;
    const std::uint32_t first_op = program_.op_id_limit();
    const std::uint32_t first_value = program_.value_id_limit();
    builder_.set_insertion_before(op);
    Outcome outcome = Outcome::Stays;
    try {
      Exprs replacements = rewrite(OpView(builder_, op));
      if (!replacements.empty()) {
        check_progress(op);
        replace(op, std::move(replacements), first_value);
        outcome = Outcome::Replaced;
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unconvertible) throw;
      reason = error.cause();
      outcome = Outcome::Refused;
    }
    if (program_.op_id_limit() == first_op) return outcome;
    legalizer_.ancestries_.resize(first_op);
    legalizer_.ancestries_.resize(program_.op_id_limit(), {&op, &rewrite});
    if (outcome != Outcome::Replaced) tidy_before(op, op.operands());
    return outcome;
  }

  /// Whether `rewrite` made `op` while it replaced an op of the same name.
  bool has_made(const Rewrite& rewrite, const Operation& op) const {
    Ancestry ancestry = legalizer_.ancestry_of(op);
    while (ancestry.parent && ancestry.parent->name() == op.name()) {
      if (ancestry.rewrite == &rewrite) return true;
      ancestry = legalizer_.ancestry_of(*ancestry.parent);
    }
    return false;
  }

  void check_progress(const Operation& op) const {
    if (program_.op_id_limit() > legalizer_.most_ops_) {
      pirkit::refuse("the program grows past the limit of {} ops, and {} for each of its own",
                     kSpareOps, kOpsPerSourceOp);
    }
    std::vector<const Operation*> chain = {&op};
    while (const Operation* parent = legalizer_.ancestry_of(*chain.back()).parent) {
      chain.push_back(parent);
    }
    if (chain.size() < kLongestAncestry) return;
    const auto again =
        std::ranges::find(chain.begin() + 1, chain.end(), op.name(), &Operation::name);
    chain.erase(again == chain.end() ? again : again + 1, chain.end());
    const std::string cycle = join(std::views::reverse(chain), " -> ",
                                   [](const Operation* each) { return each->name().str(); });
    const auto users = std::ranges::find_if(
        chain, [](const Operation* each) { return users_decomposition(*each); });
    if (users == chain.end()) fail_internal("the rewriting does not end: {}", cycle);
    const Clause& clause = *users_decomposition(**users);
    throw Error(ErrorKind::Format, "the decompositions form a cycle: " + cycle,
                strformat("line {}, column {}", clause.line, clause.column),
                std::string(clause.file));
  }

  void replace(Operation& op, Exprs replacements, std::uint32_t first_new_value) {
    if (has_visible_write(op))
      pirkit::refuse("it overwrites a parameter, or a value that other ops read");
    builder_.set_insertion_before(op);
    replacements.resize(op.num_results());
    const bool is_last = !op.has_uses() && (op.id() < first_made_ || last_ops_.contains(&op));
    for (const Value* old : op.results()) {
      Expr& replacement = replacements[old->index()];
      if (!old->has_uses() && !(is_last && replacement.exists())) continue;
      if (!replacement.exists()) {
        pirkit::refuse("its result {} is used, and has no form in other ops", old->index());
      }
      check_length(*old, *replacement.value());
      const bool is_new = replacement.value()->id() >= first_new_value;
      if (old->type().is<TensorType>()) replacement = fitted(replacement, old->type(), is_new);
      if (is_last) last_ops_.insert(replacement.value()->defining_op());
    }
    const std::vector<Value*> operands = op.operands().to_vector();
    const std::vector<Value*> values = values_of(replacements);
    op.replace_all_uses_with(values);
    for (const Value* old : op.results()) {
      Value* value = values[old->index()];
      if (value && value->name().empty()) value->set_name(old->name());
      if (value) forward_parts(*value);
    }
    tidy_before(op, values);
    last_made_ = op.previous();
    op.erase();
    released_.insert(released_.end(), operands.begin(), operands.end());
    has_replaced_ = true;
  }

  /// Gives `replacement` the integer dtype and the static sizes of `old`. They may differ because
  /// formulas compute indices in the index dtype, and because a builder infers sizes from only a
  /// few ops, while `old` comes from an analysis of the whole program.
  Expr fitted(Expr replacement, Type old, bool is_new) const {
    if (!replacement.has_rank() && !assume(replacement, old.dims()).has_rank()) return replacement;
    const bool are_indices = is_integer(old.dtype()) && is_integer(replacement.dtype());
    if (are_indices && old.dtype() != replacement.dtype()) {
      return fitted(cast(replacement, old.dtype()), old, true);
    }
    if (!is_new || old.dtype() != replacement.dtype() || old.rank() != replacement.rank())
      return replacement;
    const bool is_literal = replacement.value()->defining_op()->num_operands() == 0;
    if (rules_.keeps_declared_types && !is_literal) replacement.value()->set_type(old);
    return assume(replacement, old.dims());
  }

  /// Erases the new ops that the rewrite left unused, such as sizes, and sorts the others.
  void tidy_before(Operation& op, ValueRange results) const {
    Operation* made = op.previous();
    while (made && made->id() >= first_of_rewrite_) {
      Operation* each = std::exchange(made, made->previous());
      if (is_dead(*each)) each->erase();
    }
    put_in_dataflow_order(*op.block(), &op, first_of_rewrite_, results);
  }

  /// Of the user's own ops, only the literals that a replaced op read are erased.
  void erase_unused(Block& block) {
    for (Operation* op = block.last_op(); op;) {
      Operation* each = std::exchange(op, op->previous());
      if (each->id() >= first_made_ && is_dead(*each)) {
        each->erase();
      } else {
        for_each_block(*each, [this](Block& inner) { erase_unused(inner); });
      }
    }
    if (block.parent_op()) return;
    for (const Value* value : released_) {
      Operation* op = value && !value->is_erased() ? value->defining_op() : nullptr;
      if (op && (op->is("pd_op.full") || op->is("pd_op.full_int_array")) && is_dead(*op))
        op->erase();
    }
  }

  Legalizer& legalizer_;
  Program& program_;
  const ConversionRules& rules_;
  ExprBuilder builder_;
  std::uint32_t first_made_;            // The id of the first op of this run.
  std::uint32_t first_of_rewrite_ = 0;  // The id of the first op that was made for the op at hand.
  Operation* last_made_ = nullptr;      // What stood before the op that was last erased.
  std::vector<bool> is_visited_;        // By op id.
  std::vector<const Value*> released_;
  /// The replacements of source ops whose results were unused. They must not be erased as dead,
  /// since in a program without outputs they are the results.
  std::unordered_set<const Operation*> last_ops_;
  bool has_replaced_ = false;
};

Legalizer::Legalizer(Program& program)
    : program_(program), most_ops_(kSpareOps + kOpsPerSourceOp * program.op_id_limit()) {}

bool Legalizer::run(const ConversionRules& rules) {
  return Run(*this, rules).run();
}

Legalizer::Ancestry Legalizer::ancestry_of(const Operation& op) const {
  return op.id() < ancestries_.size() ? ancestries_[op.id()] : Ancestry();
}

const Operation& Legalizer::origin_of(const Operation& op) const {
  const Operation* parent = ancestry_of(op).parent;
  return parent ? origin_of(*parent) : op;
}

void Legalizer::refuse(const Operation& op, std::string reason) {
  blocked_.push_back({&op, std::move(reason)});
}

std::vector<Refusal> Legalizer::refusals() const {
  std::vector<Refusal> refusals;
  std::unordered_set<const Operation*> blamed;
  // A placeholder stays because of some other op, so it is named only if nothing else is.
  for (const bool are_placeholders : {false, true}) {
    if (!refusals.empty()) break;
    for (const auto& [op, reason] : blocked_) {
      const Operation& origin = origin_of(*op);
      if (op->is_erased() || has_trait(*op, "placeholder") != are_placeholders) continue;
      if (!blamed.insert(&origin).second) continue;
      const bool is_itself = origin.name() == op->name() || are_placeholders;
      refusals.push_back(
          {&origin,
           is_itself ? reason : strformat("it needs {}, and {}", op->name().str(), reason)});
    }
  }
  std::ranges::stable_sort(refusals, {}, [](const Refusal& each) { return each.origin->id(); });
  return refusals;
}

void Legalizer::throw_if_refused(std::string_view goal, std::string advice) const {
  Obstacles obstacles;
  bool lacks_decomposition = false;
  for (const auto& [origin, reason] : refusals()) {
    obstacles.add(*origin, reason);
    const OpDef* def = definition(*origin);
    const bool is_plain = def && def->has_fixed_values && !def->operands.empty();
    lacks_decomposition |= !def || (is_plain && !def->find_clause("decompose"));
  }
  if (lacks_decomposition) {
    advice += advice.empty() ? "" : "\n";
    advice +=
        "A record can write an op in other ops: give --records a file that extends it with a "
        "formula.";
  }
  obstacles.throw_if_any(goal, advice);
}

void legalize(Program& program, const ConversionRules& rules, std::string_view goal) {
  Legalizer legalizer(program);
  legalizer.run(rules);
  legalizer.throw_if_refused(goal);
}

}  // namespace pirkit
