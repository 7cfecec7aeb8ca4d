#include "pirkit/passes/rewriter.h"

#include <deque>
#include <optional>

#include "ops/bad_edit.h"
#include "ops/storage.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Far above what patterns that make progress need.
constexpr std::size_t kMostRewritesPerOp = 64;

class Driver {
 public:
  Driver(Program& program, ListRef<RewritePattern> patterns)
      : program_(program),
        patterns_(patterns),
        effects_(Effects::of(program.context())),
        storage_(program) {}

  std::size_t run() {
    const std::size_t most_rewrites = kMostRewritesPerOp * program_.op_id_limit();
    walk(program_, [this](Operation& op) { visit_later(op); });
    std::size_t rewrites = 0;
    while (!worklist_.empty()) {
      Operation& op = *worklist_.front();
      worklist_.pop_front();
      is_queued_[op.id()] = false;
      if (op.is_erased() || !rewrite(op)) continue;
      if (++rewrites > most_rewrites) {
        throw BadEdit(
            Error(ErrorKind::Invalid,
                  strformat("the patterns do not settle: they still rewrite {}", op.name().str())));
      }
    }
    return rewrites;
  }

 private:
  using Candidates = std::vector<const RewritePattern*>;

  const Candidates& candidates(const Operation& op) {
    if (op.name().index() >= by_name_.size()) by_name_.resize(op.name().index() + 1);
    std::optional<Candidates>& known = by_name_[op.name().index()];
    if (known) return *known;
    known.emplace();
    for (const RewritePattern& pattern : patterns_) {
      if (pattern.op_name.empty() || is_named(op, pattern.op_name)) known->push_back(&pattern);
    }
    return *known;
  }

  bool should_queue(const Operation& op) {
    if (op.id() >= is_queued_.size()) is_queued_.resize(std::size_t{2} * program_.op_id_limit());
    if (is_queued_[op.id()] || candidates(op).empty()) return false;
    is_queued_[op.id()] = true;
    return true;
  }

  void visit_later(Operation& op) {
    if (should_queue(op)) worklist_.push_back(&op);
  }

  bool rewrite(Operation& op) {
    if (!effects_.is_pure(op) || storage_.touches_mutable(op)) return false;
    const std::uint32_t first_new_id = program_.op_id_limit();
    for (const RewritePattern* pattern : candidates(op)) {
      Rewriter rewriter(op, storage_);
      Replacement replacement = pattern->rewrite(rewriter, op);
      if (replacement.empty()) continue;
      for (Operation* made = op.previous(); made && made->id() >= first_new_id;
           made = made->previous()) {
        if (should_queue(*made)) worklist_.push_front(made);
      }
      replacement.resize(op.num_results());
      replace(op, replacement);
      return true;
    }
    return false;
  }

  void replace(Operation& op, ValueRange replacement) {
    for (const Value* result : op.results()) {
      for (const Use& use : result->uses()) {
        visit_later(use.user());
      }
    }
    released_.assign(op.operands().begin(), op.operands().end());
    op.replace_with(replacement);
    while (!released_.empty()) {
      const Value* value = released_.back();
      released_.pop_back();
      if (value && !value->is_erased()) release(*value);
    }
  }

  /// `value` has lost a use, which may leave it dead, or let a pattern match its last user.
  void release(const Value& value) {
    if (Operation* user = value.sole_user()) visit_later(*user);
    Operation* op = value.defining_op();
    if (!op || op->has_uses() || !effects_.is_pure(*op)) return;
    released_.insert(released_.end(), op->operands().begin(), op->operands().end());
    op->erase();
  }

  Program& program_;
  ListRef<RewritePattern> patterns_;
  Effects& effects_;
  SharedStorage storage_;
  std::vector<std::optional<Candidates>> by_name_;
  std::deque<Operation*> worklist_;
  std::vector<bool> is_queued_;
  std::vector<const Value*> released_;
};

}  // namespace

Operation* Rewriter::producer(const Value* value, std::string_view name) const {
  Operation* op = value ? value->defining_op() : nullptr;
  return op && is_named(*op, name) && !storage_->touches_mutable(*op) ? op : nullptr;
}

bool Rewriter::is_mutable(const Value& value) const {
  return storage_->is_mutable(value);
}

std::size_t apply_patterns(Program& program, ListRef<RewritePattern> patterns) {
  return Driver(program, patterns).run();
}

}  // namespace pirkit
