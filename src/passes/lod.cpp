#include "passes/lod.h"

#include <algorithm>
#include <array>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/registry.h"

namespace pirkit {
namespace {

/// Parts of the names of the ops that can go by a LoD.
constexpr auto kLodReaders = std::to_array<std::string_view>(
    {"beam_search", "bipartite_match", "box_clip", "chunk_eval", "crf", "ctc", "edit_distance",
     "fpn_proposals", "gru", "lstm", "match_matrix", "pyramid_hash", "roi_", "row_conv", "seq"});

bool may_read_lod(const Operation& op) {
  // With scores of rank 2, the boxes of all images are in one list.
  if (op.is("pd_op.multiclass_nms3")) return op.operand(1)->rank() == 2;
  return !definition(op) || std::ranges::any_of(kLodReaders, [&](std::string_view part) {
    return op.short_name().find(part) != std::string_view::npos;
  });
}

}  // namespace

void drop_unread_lods(Program& program) {
  std::vector<Operation*> resets;
  walk(program, [&](Operation& op) {
    if (op.is("pd_op.lod_reset")) resets.push_back(&op);
  });
  if (resets.empty()) return;
  bool is_read = false;
  walk(program, [&](const Operation& op) { is_read = is_read || may_read_lod(op); });
  if (is_read) return;
  for (Operation* reset : resets) {
    reset->replace_with({reset->operand(0)});
  }
}

}  // namespace pirkit
