#include "formats/pir_json/pir_json.h"
#include "model/routes.h"
#include "passes/decompose/decompose.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"

namespace pirkit {

Source read_json_source(Context& context, std::string_view bytes) {
  auto [program, notes] = pir_json::read(context, bytes);
  const int version = program->header().version;
  walk(*program, [&](Operation& op) {
    if (version < 2 && op.is("pd_op.round")) op.set_name("pirkit.round_half_away");
    const OpDef* def = version < kNewestPirVersion ? definition(op) : nullptr;
    if (!def) return;
    for (const AttrDef& attr : def->attributes) {
      const Attribute value = op.has_attr(attr.name) ? op.attr(attr.name) : attr.default_value;
      if (value) op.set_attr(attr.name, attr.type.admits(value) ? value : coerce(context, value, attr.type));
    }
  });
  return {std::move(program), strformat("Paddle 3.{}", version - 1), {}, std::move(notes)};
}

Written write_json(Program& program, const SaveOptions& options, Destination& destination) {
  Obstacles obstacles;
  decompose(program, [](const Operation& op) { return op.dialect() == "pirkit"; }, obstacles);
  walk(program, [&](const Operation& op) {
    if (op.dialect() == "legacy") obstacles.add(op, op.attr("reason").as_string());
  });
  obstacles.throw_if_any("write PIR JSON");
  program.header().version = kNewestPirVersion;
  Written written;
  for (const Port& parameter : parameters_of(program)) {
    written.weights.push_back(parameter.name);
  }
  pir_json::write(program, destination.program(), options.readable);
  return written;
}

}  // namespace pirkit
