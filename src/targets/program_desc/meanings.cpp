#include "targets/program_desc/meanings.h"

#include "decompose/math/roundings.h"
#include "import/pir/history.h"
#include "import/pir/meanings.h"
#include "import/pir/versions.h"
#include "pirkit/decompose.h"
#include "rewrite/once.h"
#include "targets/program_desc/forms.h"
#include "targets/program_desc/lower.h"

namespace pirkit::legacy {
namespace {

/// The legacy ops may pass over a NaN. A sum of magnitudes is NaN just where they meet one.
Expr extremum_or_nan(const OpView& op) {
  const Expr extremum = op.remake().front();
  const Expr total = op.remake_as("sum", {{"x", abs(op["x"])}}).front();
  return apply("where", {total >= 0, extremum, total});
}

/// What Paddle 3 defines in ops that it shares with Paddle 2, and a legacy op does not.
Exprs spell_out_newer_meanings(const OpView& op) {
  const bool is_extremum = op.is("max") || op.is("min") || op.is("amax") || op.is("amin");
  if (!is_extremum && !(op.is("cast") && op.dtype("dtype") == DType::BF16)) return {};
  if (!op["x"].has_rank() || (op["x"].dtype() != DType::F32 && op["x"].dtype() != DType::F64))
    return {};
  return {is_extremum ? extremum_or_nan(op) : cast_to_nearest_bf16(op["x"])};
}

}  // namespace

void give_legacy_meanings(Program& program, const Runtime& runtime) {
  Obstacles obstacles;
  const int version = program.header().version;
  const auto spell_out = [&](const OpView& op) {
    // The other readers round as Paddle 3.3 does.
    const bool is_old_rounding =
        (op.is("pirkit.cast_toward_zero") && runtime.quirks.rounds_to_nearest_half) ||
        (op.is("pirkit.grid_sample_half_away") && !runtime.is_framework);
    if (is_old_rounding) return decompose(op);
    return version == kNoPirVersion ? Exprs() : spell_out_newer_meanings(op);
  };
  rewrite_once(program, spell_out, obstacles, runtime.capabilities);

  // A decomposition has the newest meaning of its op, and so has an equality in the other readers.
  // What a bridge builds means the same on both sides.
  const auto version_for = [&](const Operation& op) {
    const bool is_equality = op.is("pd_op.equal") || op.is("pd_op.not_equal");
    const bool gets_newest =
        form_of(op, runtime)->is_lacking() || (is_equality && !runtime.is_framework);
    return gets_newest && version < versions::history_of(op).diverges_at ? kNewestPirVersion
                                                                         : kOldestPirVersion;
  };
  bridge_divergences(program, version_for, obstacles);
  obstacles.throw_if_any(goal_of(runtime));
  restore_legacy_meanings(program);
}

}  // namespace pirkit::legacy
