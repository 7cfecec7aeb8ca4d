#include "import/pir/meanings.h"

#include "import/pir/history.h"
#include "import/pir/versions.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"
#include "rewrite/once.h"

namespace pirkit {

void bridge_divergences(Program& program, FunctionRef<int(const Operation&)> version_for,
                        Obstacles& obstacles) {
  const auto bridge = [&](const OpView& op) {
    const versions::History& history = versions::history_of(op.operation());
    const bool is_older = program.header().version < history.diverges_at;
    if (!history.bridge) return Exprs();
    const bool becomes_older = version_for(op.operation()) < history.diverges_at;
    if (is_older == becomes_older) return Exprs();
    return history.bridge(op, is_older ? versions::Side::Older : versions::Side::Newer);
  };
  rewrite_once(program, bridge, obstacles);
}

void emulate_special_cases(Program& program, int version, Obstacles& obstacles) {
  const auto emulate = [&](const OpView& op) {
    const std::optional<versions::Displacement>& displaced =
        versions::history_of(op.operation()).displaces;
    if (!displaced || !displaced->only_when || version >= displaced->version) return Exprs();
    const versions::SpecialCase& special = *displaced->only_when;
    return special.applies(op.operation()) ? special.emulate(op) : Exprs();
  };
  rewrite_once(program, emulate, obstacles);
}

void adopt_newest_meanings(Program& program) {
  if (program.header().version == kNewestPirVersion) return;
  Obstacles obstacles;
  bridge_divergences(program, [](const Operation&) { return kNewestPirVersion; }, obstacles);
  obstacles.throw_if_any("keep the meaning of the model");
  program.header().version = kNewestPirVersion;
}

void restore_legacy_meanings(Program& program) {
  auto& histories = program.context().extension<versions::Histories>();
  Obstacles obstacles;
  program.header().version = kOldestPirVersion;
  emulate_special_cases(program, kOldestPirVersion, obstacles);
  walk(program, [&](Operation& op) {
    const OpDef* def = definition(op);
    if (!def || op.dialect() != "pirkit") return;
    const OpDef* holder =
        OpRegistry::of(op.context()).find(histories.name_in(*def, kOldestPirVersion));
    if (holder && histories.of(*holder).displaces->only_when) op.set_name(holder->name);
  });
  obstacles.throw_if_any("convert for Paddle 2");
}

}  // namespace pirkit
