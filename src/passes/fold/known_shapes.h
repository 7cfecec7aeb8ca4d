#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "pirkit/ops/shape_analysis.h"
#include "pirkit/passes/passes.h"
#include "pirkit/passes/rewriter.h"

namespace pirkit {

/// A shape analysis that outlasts rewrites: what was known of a value holds for its replacement.
class KnownShapes {
 public:
  explicit KnownShapes(const Program& program, RunsIn runtime = RunsIn::Paddle);

  RunsIn runtime() const { return runtime_; }

  const ValueShape& of(const Value& value) const;

  /// Null unless `value` is known to be a tensor.
  const ValueShape* tensor(const Value* value) const;

  void note_replacement(const Value& old, const Value& replacement);

 private:
  const Value& original(const Value& value) const;
  bool has_varying_rank(const Operation& op) const;
  void doubt_all_after(const Operation& first);

  ShapeAnalysis analysis_;
  RunsIn runtime_;
  std::uint32_t first_new_id_;
  std::unordered_map<const Value*, const Value*> originals_;
  std::vector<bool> is_doubtful_;  // By op: its results may not have the rank that was inferred.
};

struct ShapePattern {
  std::string_view op_name;
  Replacement (*rewrite)(Rewriter&, Operation&, const KnownShapes&);
};

void apply_patterns(Program& program, KnownShapes& shapes, ListRef<ShapePattern> patterns);

/// The part of `fold_shapes` that makes constants of the integers that are known.
void fold_known_integers(Program& program, KnownShapes& shapes);

// `fold_shapes`, `fold_constants` and `remove_identities`, on an analysis that they share.
void fold_shapes_with(Program& program, KnownShapes& shapes);
void fold_constants_with(Program& program, KnownShapes& shapes);
void remove_identities_with(Program& program, KnownShapes& shapes);

/// Whether a run fails anyway unless `value` has its declared rank.
bool must_have_declared_rank(const Value& value);

}  // namespace pirkit
