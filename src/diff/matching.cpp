// Ops are aligned block by block, in the manner of patience diff: the ops that are most alike are
// fixed first, and those between them are matched by looser tests. Constants and parameters are
// matched afterwards, through the ops that use them.

#include "diff/matching.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "diff/attributes.h"
#include "pirkit/ir/walk.h"

namespace pirkit::comparison {
namespace {

using Positions = std::pair<std::size_t, std::size_t>;

/// `pairs` is sorted by `first`. Returns its longest subsequence in which `second` increases too.
std::vector<Positions> longest_ascending_run(const std::vector<Positions>& pairs) {
  constexpr std::size_t kNone = -1;
  std::vector<std::size_t> ends;  // The last pair of the best run of each length.
  std::vector<std::size_t> previous(pairs.size(), kNone);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto end = std::ranges::lower_bound(ends, pairs[i].second, {},
                                              [&](std::size_t at) { return pairs[at].second; });
    if (end != ends.begin()) previous[i] = *(end - 1);
    if (end == ends.end()) {
      ends.push_back(i);
    } else {
      *end = i;
    }
  }
  std::vector<Positions> run;
  for (std::size_t i = ends.empty() ? kNone : ends.back(); i != kNone; i = previous[i]) {
    run.push_back(pairs[i]);
  }
  std::ranges::reverse(run);
  return run;
}

/// Where a key occurs equally often in both lists, its occurrences are taken to correspond.
std::vector<Positions> anchors(const std::vector<std::size_t>& a,
                               const std::vector<std::size_t>& b) {
  struct Occurrences {
    std::vector<std::size_t> in_a;
    std::vector<std::size_t> in_b;
  };
  std::unordered_map<std::size_t, Occurrences> by_key;
  for (std::size_t i = 0; i < a.size(); ++i) {
    by_key[a[i]].in_a.push_back(i);
  }
  for (std::size_t i = 0; i < b.size(); ++i) {
    by_key[b[i]].in_b.push_back(i);
  }
  std::vector<Positions> pairs;
  for (const auto& [key, found] : by_key) {
    if (found.in_a.size() != found.in_b.size()) continue;
    for (std::size_t i = 0; i < found.in_a.size(); ++i) {
      pairs.emplace_back(found.in_a[i], found.in_b[i]);
    }
  }
  std::ranges::sort(pairs);
  return longest_ascending_run(pairs);
}

template <class Root>
std::vector<const Operation*> ops_in(const Root& root, bool floating) {
  std::vector<const Operation*> ops;
  walk(root, [&](const Operation& op) {
    if (is_floating(op) == floating) ops.push_back(&op);
    return floating ? WalkResult::Continue : WalkResult::Skip;
  });
  return ops;
}

const Operation* floating_source(const Value* value) {
  const Operation* op = value ? value->defining_op() : nullptr;
  return op && is_floating(*op) ? op : nullptr;
}

}  // namespace

bool is_floating(const Operation& op) {
  return op.is("pd_op.full") || op.is("pd_op.full_int_array") || op.is("builtin.parameter");
}

Matching::Matching(const Program& before, const Program& after)
    : before_(before), before_entries_(before.op_id_limit()), after_entries_(after.op_id_limit()) {
  for (const Program* program : {&before, &after}) {
    walk(*program, [this](const Operation& op) { entry(op).fingerprint = fingerprint(op); });
  }
  match_blocks(before.body(), after.body());
  match_floating_ops(ops_in(before, true), ops_in(after, true));
}

Matching::Entry& Matching::entry(const Operation& op) const {
  return (&op.program() == &before_ ? before_entries_ : after_entries_)[op.id()];
}

std::size_t Matching::key(const Operation& op, Likeness likeness) const {
  if (likeness == Likeness::Outline) return mix(op.num_results(), op.num_regions());
  if (likeness >= Likeness::Name) return op.name().index();
  std::size_t hash = fingerprint_of(op);
  if (likeness == Likeness::Contents) return hash;
  for (const Value* operand : op.operands()) {
    const Operation* source = operand ? operand->defining_op() : nullptr;
    hash = mix(hash, source ? fingerprint_of(*source) : 0);
    hash = mix(hash, operand ? operand->index() : 0);
  }
  return likeness == Likeness::Operands ? hash : mix(hash, op.has_uses() ? 1 : 0);
}

void Matching::pair(const Operation& a, const Operation& b) {
  entry(a).counterpart = &b;
  entry(b).counterpart = &a;
  for (std::size_t i = 0; i < std::min(a.num_regions(), b.num_regions()); ++i) {
    const std::span<Block* const> a_blocks = a.region(i).blocks();
    const std::span<Block* const> b_blocks = b.region(i).blocks();
    for (std::size_t j = 0; j < std::min(a_blocks.size(), b_blocks.size()); ++j) {
      match_blocks(*a_blocks[j], *b_blocks[j]);
    }
  }
}

/// Pairs the ops that are still free, wherever they stand. A key of 0 matches nothing.
void Matching::pair_by_key(OpSpan a, OpSpan b, FunctionRef<std::size_t(const Operation&)> key_of) {
  std::unordered_map<std::size_t, std::deque<const Operation*>> waiting;
  for (const Operation* op : b) {
    if (!counterpart(*op) && key_of(*op) != 0) waiting[key_of(*op)].push_back(op);
  }
  for (const Operation* op : a) {
    if (counterpart(*op)) continue;
    const auto found = waiting.find(key_of(*op));
    if (found == waiting.end() || found->second.empty()) continue;
    pair(*op, *found->second.front());
    entry(*op).is_moved = !is_floating(*op);
    found->second.pop_front();
  }
}

void Matching::match_blocks(const Block& a, const Block& b) {
  const Ops a_ops = ops_in(a, false);
  const Ops b_ops = ops_in(b, false);
  align(a_ops, b_ops, Likeness::Surroundings);
  pair_by_key(a_ops, b_ops, [this](const Operation& op) { return key(op, Likeness::Operands); });
}

void Matching::align(OpSpan a, OpSpan b, Likeness likeness) {
  if (likeness == Likeness::Outline && a.size() != b.size()) return;
  const auto pair_if_alike = [&](const Operation* first, const Operation* second) {
    const bool are_alike = key(*first, likeness) == key(*second, likeness);
    if (are_alike) pair(*first, *second);
    return are_alike;
  };
  while (!a.empty() && !b.empty() && pair_if_alike(a.front(), b.front())) {
    a = a.subspan(1);
    b = b.subspan(1);
  }
  while (!a.empty() && !b.empty() && pair_if_alike(a.back(), b.back())) {
    a = a.first(a.size() - 1);
    b = b.first(b.size() - 1);
  }
  if (a.empty() || b.empty() || likeness == Likeness::Outline) return;

  const auto keys = [&](OpSpan ops) {
    std::vector<std::size_t> all(ops.size());
    std::ranges::transform(ops, all.begin(),
                           [&](const Operation* op) { return key(*op, likeness); });
    return all;
  };
  const auto less = static_cast<Likeness>(static_cast<int>(likeness) + 1);
  Positions start;
  for (const auto& [i, j] : anchors(keys(a), keys(b))) {
    align(a.first(i).subspan(start.first), b.first(j).subspan(start.second), less);
    pair(*a[i], *b[j]);
    start = {i + 1, j + 1};
  }
  align(a.subspan(start.first), b.subspan(start.second), less);
}

void Matching::match_floating_ops(OpSpan a, OpSpan b) {
  match_through_users(true);
  pair_by_key(a, b, [this](const Operation& op) { return fingerprint_of(op); });
  pair_by_key(a, b, [](const Operation& op) {
    return std::hash<Attribute>()(op.find_attr("parameter_name"));
  });
  match_through_users(false);
  pair_by_key(a, b, [](const Operation& op) { return op.has_uses() ? 0 : op.name().index(); });
}

void Matching::match_through_users(bool must_be_equal) {
  walk(before_, [&](const Operation& user) {
    const Operation* other_user = counterpart(user);
    if (!other_user) return;
    for (std::size_t i = 0; i < std::min(user.num_operands(), other_user->num_operands()); ++i) {
      const Operation* a = floating_source(user.operand(i));
      const Operation* b = floating_source(other_user->operand(i));
      if (!a || !b || counterpart(*a) || counterpart(*b)) continue;
      if (!must_be_equal || fingerprint_of(*a) == fingerprint_of(*b)) pair(*a, *b);
    }
  });
}

}  // namespace pirkit::comparison
