#include "targets/onnx/unread_results.h"

#include <algorithm>
#include <map>

#include "passes/sizes.h"
#include "pirkit/ir/walk.h"

namespace pirkit::onnx {

Exprs with_both_read(Graph& g, const OpView& op, Exprs results) {
  if (!g.quirks().misplaces_unread_results) return results;
  for (const std::size_t unread : {0, 1}) {
    if (op.operation().result(unread)->has_uses()) continue;
    const Expr kept = results[1 - unread];
    const Expr either_way = g.node("Equal", {results[unread], results[unread]});
    results[1 - unread] = g.node("Where", {either_way, kept, kept});
    break;
  }
  return results;
}

bool has_unread_part(const OpView& op) {
  std::vector<bool> is_read(op.result_count());
  for (const Use& use : op.operation().result()->uses()) {
    const Operation& user = use.user();
    if (user.is("builtin.slice")) {
      is_read[user.attr("index").as_int()] = true;
    } else if (user.is("builtin.split")) {
      for (const Value* part : user.results()) {
        if (part->has_uses()) is_read[part->index()] = true;
      }
    } else {
      return false;
    }
  }
  return std::ranges::count(is_read, false) > 0;
}

void leave_out_unread_results(Program& program) {
  std::map<Ints, std::vector<Value*>> unread;
  walk(program, [&](const Operation& op) {
    if (!op.is("onnx.LSTM") && !op.is("onnx.GRU") && !op.is("onnx.RNN")) return;
    for (Value* result : op.results()) {
      if (!result->has_uses()) unread[result->dims()].push_back(result);
    }
  });
  if (unread.empty()) return;
  ExprBuilder b(program.body());
  walk(program, [&](const Operation& op) {
    if (op.dialect() != "onnx") return;
    for (Value* result : op.results()) {
      if (!result->has_uses() || !result->type().is<TensorType>()) continue;
      const auto twins = unread.find(result->dims());
      // The runtime infers no shape for a tensor that is filled to computed sizes.
      if (twins == unread.end() || depends_only_on_sizes(b.wrap(result))) continue;
      std::erase_if(twins->second, [&](Value* twin) {
        if (twin->defining_op() != &op) twin->set_name({});
        return twin->name().empty();
      });
    }
  });
}

}  // namespace pirkit::onnx
