#include "rewrite/once.h"

#include "pirkit/ops/registry.h"

namespace pirkit {

void legalize(Program& program, const ConversionRules& rules, Obstacles& obstacles) {
  Legalizer legalizer(program);
  legalizer.run(rules);
  for (Refusal& refusal : legalizer.refusals()) {
    obstacles.add(*refusal.origin, std::move(refusal.reason));
  }
}

void rewrite_once(Program& program, const Rewrite& rewrite, Obstacles& obstacles,
                  const Capabilities& capabilities) {
  const auto lower = [&rewrite, first_made = program.op_id_limit()](const OpView& op) {
    return op.operation().id() < first_made && definition(op.operation()) ? rewrite(op) : Exprs();
  };
  legalize(program, {.capabilities = capabilities, .lower = lower, .keeps_declared_types = true},
           obstacles);
}

}  // namespace pirkit
