#include "pirkit/ir/faults.h"

#include <algorithm>

#include "ir/ancestor.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// Walks the program with the set of values that are in scope at each op.
class ScopeChecker {
 public:
  explicit ScopeChecker(const Program& program) : visible_(program.value_id_limit()) {}

  void check(const Region& region, std::size_t depth) {
    for (const Block* block : region.blocks()) {
      set_visible(block->arguments(), true);
      set_visible(block->keyword_arguments(), true);
      for (const Operation& op : *block) {
        check(op, depth);
        set_visible(op.results(), true);
      }
      set_visible(block->arguments(), false);
      set_visible(block->keyword_arguments(), false);
      for (const Operation& op : *block) {
        set_visible(op.results(), false);
      }
    }
  }

  std::vector<Fault> take_faults() { return std::move(faults_); }

 private:
  void check(const Operation& op, std::size_t depth) {
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      const Value* operand = op.operand(i);
      if (!operand || visible_[operand->id()]) continue;
      faults_.push_back({&op, strformat("operand {} {}", i, why_not_visible(*operand, op))});
    }
    if (op.num_regions() > 0 && depth == limits::kRegionDepth) {
      faults_.push_back({&op, strformat("regions nest past the limit of {}", depth)});
      return;
    }
    for (const Region* region : op.regions()) {
      check(*region, depth + 1);
    }
  }

  static std::string_view why_not_visible(const Value& value, const Operation& user) {
    if (!value.block()) return "is the result of an op that is in no block";
    if (ancestor_in(value.block(), user)) return "is used before it is defined";
    return "is defined in a region that does not enclose its use";
  }

  void set_visible(ValueRange values, bool visible) {
    for (const Value* value : values) {
      visible_[value->id()] = visible;
    }
  }

  std::vector<bool> visible_;
  std::vector<Fault> faults_;
};

}  // namespace

std::vector<Fault> find_structural_faults(const Program& program) {
  ScopeChecker checker(program);
  checker.check(program.region(), 0);
  return checker.take_faults();
}

void throw_if_any(const std::vector<Fault>& faults) {
  constexpr std::size_t kMostListed = 50;
  if (faults.empty()) return;
  if (faults.size() == 1) throw Error(ErrorKind::Invalid, faults[0].cause, describe(*faults[0].op));

  std::string text = strformat("the program has {} faults:", faults.size());
  for (const Fault& fault : std::span(faults).first(std::min(faults.size(), kMostListed))) {
    text += strformat("\n  {}: {}", describe(*fault.op), fault.cause);
  }
  if (faults.size() > kMostListed) {
    text += strformat("\n  and {} more", faults.size() - kMostListed);
  }
  throw Error(ErrorKind::Invalid, std::move(text));
}

}  // namespace pirkit
