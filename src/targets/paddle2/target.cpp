// Paddle 2.6. table.ops lists the few forms of the legacy ops that it lacks or gets wrong.
// ../predictor avoids those that only its default settings get wrong.

#include "targets/program_desc/target.h"

#include "import/pir/versions.h"
#include "targets/builtin.h"
#include "targets/paddle2/rewrites.h"
#include "targets/predictor/folding.h"
#include "targets/predictor/memory.h"
#include "targets/predictor/workarounds.h"

namespace pirkit {
namespace {

std::vector<Rewrite> predictor_workarounds(Context& context, const OpDef& def) {
  return predictor::workarounds_for(context, def, kNoPirVersion);
}

void guard_for_predictor(Program& program) {
  predictor::guard_branches_against_folding(program);
  predictor::guard_fusions(program);
}

}  // namespace

Target paddle2_target() {
  static const legacy::Runtime kRuntime = {
      .name = "Paddle 2.6",
      .keyword = "paddle2",
      .rewrites = {legacy::paddle2_rewrites()},
      .is_framework = true,
      .workarounds = {.prepare = predictor::spell_out_gradients,
                      .rewrites = predictor_workarounds,
                      .guard = guard_for_predictor}};
  return legacy::make_target("paddle-2.6", kRuntime);
}

}  // namespace pirkit
