// The releases of Paddle 3. downgrade.cpp undoes what src/import/pir says of each op's past, and
// ../predictor avoids the forms that the CPU predictor gets wrong.

#include "formats/pir_json/pir_json.h"
#include "import/pir/versions.h"
#include "ops/control_flow.h"
#include "pirkit/ir/walk.h"
#include "pirkit/passes/pipeline.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/builtin.h"
#include "targets/paddle3/downgrade.h"
#include "targets/predictor/workarounds.h"

namespace pirkit {
namespace {

Written write(std::optional<int> target, Program& program, const SaveOptions& options,
              Destination& destination) {
  // Paddle 3.0 cannot run a branch that leaves results out, as those of a second derivative do.
  if (target == kOldestPirVersion && any_op(program, leaves_a_value_out))
    run_passes(program, {"functional"});
  std::vector<std::string> notes = downgrade(program, target, options.workarounds);
  destination.show(program);
  const std::vector<std::string> unloadable =
      pir_json::write(program, destination.program(), options.readable);
  if (!unloadable.empty()) {
    std::string defect =
        "Paddle cannot load what it writes for " + printable(join(unloadable, ", "));
    if (target) refuse("cannot convert for {}: {}", release_name(*target), defect);
    notes.push_back(std::move(defect));
  }
  return {.notes = std::move(notes)};
}

}  // namespace

Target paddle3_target(std::string name, std::optional<int> version) {
  const auto reach = [version](Context& context, const OpDef& def) {
    return version_has_op(context, version.value_or(kNewestPirVersion), def) ? Reach::Direct
                                                                             : Reach::None;
  };
  return {.name = std::move(name),
          .format = Format::PirJson,
          .write = std::bind_front(write, version),
          .reach = reach,
          .keywords = {"predictor", "onednn"},
          .check_record = predictor::check_clause,
          .has_workarounds = true};
}

}  // namespace pirkit
