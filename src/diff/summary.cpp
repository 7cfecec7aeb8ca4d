#include <algorithm>
#include <set>

#include "pirkit/diff.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

using Differences = std::vector<Difference>;

/// The parts whose count is not 0.
std::string spell_counts(ListRef<std::pair<std::size_t, std::string_view>> counts) {
  std::vector<std::string> parts;
  for (const auto& [count, what] : counts) {
    if (count > 0) parts.push_back(strformat("{} {}", count, what));
  }
  return join(parts, ", ");
}

bool are_same_ports(const std::vector<Port>& a, const std::vector<Port>& b) {
  return std::ranges::equal(a, b, [](const Port& first, const Port& second) {
    return first.name == second.name && first.value->type() == second.value->type();
  });
}

std::string op_summary(const Differences& differences) {
  using enum Difference::Kind;
  std::set<const Operation*> changed;
  for (const Difference& difference : differences) {
    const bool is_whole = difference.kind == Added || difference.kind == Removed;
    if (!is_whole && difference.kind != Weight && difference.minor == Difference::Minor::No) {
      changed.insert(difference.before);
    }
  }
  const std::string counts =
      spell_counts({{std::ranges::count(differences, Added, &Difference::kind), "added"},
                    {std::ranges::count(differences, Removed, &Difference::kind), "removed"},
                    {changed.size(), "changed"}});
  return counts.empty() ? "the same" : counts;
}

std::string weight_summary(const Differences& differences, const Program& before,
                           const Program& after) {
  if (before.weights().empty() || after.weights().empty()) return "not compared";
  const auto is_lost = [](const Difference& difference) {
    const Operation* op = difference.before ? difference.before : difference.after;
    const bool is_unmatched = !difference.before || !difference.after;
    const bool has_no_peer = is_unmatched || difference.kind == Difference::Kind::Type ||
                             difference.kind == Difference::Kind::Name;
    return op && op->is("builtin.parameter") && has_no_peer;
  };
  const std::string counts = spell_counts(
      {{std::ranges::count(differences, Difference::Kind::Weight, &Difference::kind),
        "with other values"},
       {std::ranges::count_if(differences, is_lost), "added, removed or of another type"}});
  return counts.empty() ? strformat("the same, all {}", before.weights().size()) : counts;
}

}  // namespace

std::string summarize(const Differences& differences, const Program& before, const Program& after) {
  const auto verdict = [](bool are_same) { return are_same ? "the same" : "differ"; };
  std::string text = strformat("inputs: {}\noutputs: {}\nops: {}\nweights: {}\n",
                               verdict(are_same_ports(inputs_of(before), inputs_of(after))),
                               verdict(are_same_ports(outputs_of(before), outputs_of(after))),
                               op_summary(differences), weight_summary(differences, before, after));
  using enum Difference::Minor;
  const auto count = [&](Difference::Minor minor) -> std::size_t {
    return std::ranges::count(differences, minor, &Difference::minor);
  };
  const std::string minor =
      spell_counts({{count(RenamedParameter), "in the names of parameters"},
                    {count(StopGradient), "in stop_gradient"},
                    {count(FollowingType), "in types that follow from others"}});
  return minor.empty() ? text : text + strformat("minor differences: {}\n", minor);
}

}  // namespace pirkit
