#pragma once

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "convert/onnx/graph.h"
#include "convert/onnx/source_op.h"
#include "ops/obstacles.h"

namespace pirkit::onnx {

/// Lowers the ops of a functional PIR program into a graph, each by its `onnx` clause. It trusts
/// the types of the program's values.
class Lowerer {
 public:
  Lowerer(const Program& source, Graph& graph, Obstacles& obstacles);

  Graph& graph() const { return graph_; }

  /// Lowers the ops of `block` where the graph is building, and gives what the block yields. An op
  /// that is refused is noted as an obstacle, and the rest are still tried.
  Results lower_block(const Block& block, const Results& arguments = {});

  /// What stands for `value`; nothing for null.
  const Bundle& lookup(const Value* value) const;
  /// From now on `bundle` stands for `value`. Its terms learn the sizes in the type of `value`.
  void bind(const Value* value, Bundle bundle);

  /// By how many axes a run may fall short of a value's declared rank, or exceed it.
  struct Leeway {
    std::int64_t fewer = 0;
    std::int64_t more = 0;
  };

  /// An op that reads `value` and needs its rank is then lowered once for each, under an If.
  void leave_rank_open(const Value& value, Leeway leeway);

  /// Notes that `rows` holds `count` sequences of one length.
  void set_sequence_count(const Value& rows, Term count);
  /// That count, or `Term()` for one sequence. Refuses if the lengths may differ.
  Term sequence_count(const Value* rows) const;

  /// The ops that were refused.
  const std::vector<const Operation*>& refused() const { return refused_; }

 private:
  /// While it lives, another term stands for a tensor.
  class Rebinding {
   public:
    Rebinding(Bundle& bundle, Term term)
        : bundle_(bundle), original_(std::exchange(bundle.terms.front(), term)) {}
    Rebinding(const Rebinding&) = delete;
    Rebinding& operator=(const Rebinding&) = delete;
    ~Rebinding() { bundle_.terms.front() = original_; }

   private:
    Bundle& bundle_;
    Term original_;
  };

  void lower(const Operation& op);
  Results apply_rule(const Operation& op);
  // These are in open_ranks.cpp.
  void pass_leeway_on(const Operation& op);
  void assume_declared(Term term, const Value& value, const Ints& dims) const;
  bool has_open_rank(const Value* value) const;
  Results apply_at_any_rank(const Operation& op);
  Results apply_at_ranks(const Operation& op, const Value& open,
                         std::span<const std::int64_t> ranks);
  Results apply_at_rank(const Operation& op, const Value& open, std::int64_t rank);
  Bundle at_declared_rank(const Value* value) const;
  // These are in sequence_batches.cpp.
  void pass_sequence_count_on(const Operation& op);
  Results apply_to_each_sequence(const Operation& op);

  Terms placeholders(Type type);

  Graph& graph_;
  Obstacles& obstacles_;
  std::vector<Bundle> bundles_;                             // By the id of the PIR value.
  std::unordered_map<const Value*, Leeway> leeways_;        // For each value that is in doubt.
  std::unordered_map<const Value*, Term> sequence_counts_;  // `Term()` where lengths may differ.
  std::vector<const Operation*> refused_;
};

/// A term for each result of `op` that is used, as a region gives them out; and the way back.
Terms used_terms(const Operation& op, const Results& results);
Results as_used_results(const Operation& op, const Terms& terms);

/// How many terms stand for a value of this type.
std::size_t term_count(Type type);
/// Whether it is a complex tensor, or a vector with one in it.
bool holds_complex(Type type);

}  // namespace pirkit::onnx
