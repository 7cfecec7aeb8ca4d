#include "pirkit/model/records.h"

#include <algorithm>
#include <array>

#include "decompose/families.h"
#include "decompose/gradients/rules.h"
#include "import/legacy/rule.h"
#include "import/pir/history.h"
#include "ops/effects.h"
#include "ops/fold/evaluation.h"
#include "ops/shape/clause.h"
#include "passes/weights/linear_layer.h"
#include "pirkit/ops/registry.h"
#include "pirkit/targets/target.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// The clauses that any record may have. Each target adds its own.
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"traits",        "shape",    "misdeclared", "decompose",   "inplace",    "overwrites",
     "view",          "shares",   "effects",     "commutative", "infallible", "fold",
     "linear",        "scatters", "lod",         "integers",    "legacy",     "added",
     "inplace_added", "widened",  "gained",      "changed",     "patched",    "threshold",
     "scales",        "neutral",  "migrate",     "displaces",   "diverges",   "upcoming",
     "gradient"});

void check_keywords(Context& context, const OpDef& def) {
  std::vector<std::string_view> known(kKeywords.begin(), kKeywords.end());
  for (const Target* target : targets_of(context)) {
    known.insert(known.end(), target->keywords.begin(), target->keywords.end());
  }
  for (const Clause& clause : def.clauses) {
    if (std::ranges::count(known, clause.keyword) > 0) continue;
    throw Error(
        ErrorKind::Format,
        strformat("there is no clause {}{}", quote(clause.keyword), suggest(clause.keyword, known)),
        strformat("line {}", clause.line), std::string(clause.file));
  }
}

}  // namespace

void check_record(Context& context, const OpDef& def) {
  check_keywords(context, def);
  check_shape_clause(context, def);
  fold_rule(context, def);
  parse_traits(def);
  parse_linear_rule(def);
  check_decomposition(context, def);
  check_gradient_rule(context, def);
  versions::parse_history(context, def);
  legacy::check_legacy_clauses(context, def);
  for (const Target* target : targets_of(context)) {
    if (target->check_record) target->check_record(context, def);
  }
}

void load_records(Context& context, std::string text, std::string file) {
  OpRegistry::of(context).load(std::move(text), std::move(file),
                               [&](const OpDef& def) { check_record(context, def); });
}

}  // namespace pirkit
