#include "targets/onnx/export.h"

#include <algorithm>
#include <set>

#include "ops/obstacles.h"
#include "passes/open_ranks.h"
#include "passes/sequence_batches.h"
#include "passes/surgery/cut.h"
#include "pirkit/decompose.h"
#include "pirkit/ir/clone.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/passes/passes.h"
#include "pirkit/passes/surgery.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/onnx/branch_buffers.h"
#include "targets/onnx/clean_up.h"
#include "targets/onnx/copies.h"
#include "targets/onnx/dim_names.h"
#include "targets/onnx/fuse.h"
#include "targets/onnx/half_precision.h"
#include "targets/onnx/integer_layers.h"
#include "targets/onnx/objections.h"
#include "targets/onnx/rules.h"
#include "targets/onnx/unread_results.h"

namespace pirkit::onnx {
namespace {

/// A lowering of the whole program, for one opset.
class Attempt {
 public:
  Attempt(const Program& source, const Profile& profile, int opset, const ExportOptions& options)
      : source_(source),
        options_(options),
        program_(clone(source)),
        legalizer_(*program_),
        graph_(profile, opset, options.int8) {
    for (const Operation* write : find_visible_writes(*program_)) {
      legalizer_.refuse(*write,
                        "it overwrites a parameter or a shared value, which ONNX cannot do");
    }
    loop_over_sequences(*program_, legalizer_, capabilities());
    const Operation* open_rank = resolve_open_ranks(*program_, capabilities());
    if (open_rank && profile.quirks.needs_static_ranks) {
      Obstacles obstacles;
      obstacles.add(*open_rank, "the rank of its result depends on the sizes of the inputs");
      obstacles.throw_if_any(goal_of(profile), "Give those with --shape.");
    }
    if (decompose_ops_without_rules()) {
      eliminate_dead_code(*program_);
      if (succeeded() && !open_rank) simplify_again();
    }
    select_nodes();
  }

  int opset() const { return graph_.opset(); }
  bool succeeded() const { return legalizer_.refusals().empty(); }
  bool should_go_higher() const {
    return !succeeded() && graph_.wants_higher_opset() && opset() < graph_.profile().highest_opset;
  }

  const Legalizer& legalizer() const { return legalizer_; }

  Exported finished(const ShapeAnalysis& shapes) && {
    fuse_nodes(*program_, graph_);
    if (options_.int8) prepare_integer_layers(*program_, graph_);
    give_regions_own_results(*program_, graph_);
    make_initializers(*program_);
    sweep(*program_);
    if (options_.fp16) {
      use_half_precision(*program_, graph_);
      sweep(*program_);
    }
    give_regions_own_results(*program_, graph_);
    add_protective_copies(*program_, graph_);
    if (graph_.quirks().branches_share_memory) reserve_buffers_for_branches(*program_, graph_);
    name_everything(*program_, legalizer_);
    if (graph_.quirks().misplaces_unread_results) leave_out_unread_results(*program_);

    DimNamer dims(shapes);
    Exported exported = {.opset = opset()};
    exported.inputs = dims.name(inputs_of(source_), inputs_of(*program_));
    exported.outputs = dims.name(outputs_of(source_), outputs_of(*program_));
    exported.program = std::move(program_);
    return exported;
  }

 private:
  Capabilities capabilities() const { return capabilities_of(graph_.quirks()); }

  /// This goes forwards, so that each decomposition sees the constants that earlier ones leave.
  bool decompose_ops_without_rules() {
    const auto check = [this](const OpView& op) {
      require_rule(graph_, op.operation());
      return Exprs();
    };
    return legalizer_.run({.capabilities = capabilities(),
                           .rewrites = std::bind_front(rewrites_for, std::cref(graph_.profile())),
                           .lower = check,
                           .fallback = decompose});
  }

  void simplify_again() {
    simplify(*program_, RunsIn::Onnx);
    refine_types(*program_);
  }

  void select_nodes() {
    const auto lower = [this](const OpView& op) { return apply_rule(graph_, op); };
    legalizer_.run({.capabilities = capabilities(),
                    .rewrites = std::bind_front(rewrites_for, std::cref(graph_.profile())),
                    .lower = lower,
                    .fallback = decompose,
                    .goes_backwards = true});
    if (!succeeded()) return;
    walk(*program_, [this](const Operation& op) {
      const std::string objection = find_objection(graph_.profile(), op, legalizer_);
      if (!objection.empty()) legalizer_.refuse(op, objection);
      const auto is_list = [](const Value* value) {
        return value && value->type().is<VectorType>();
      };
      if (op.dialect() != "builtin" && std::ranges::any_of(op.operands(), is_list))
        legalizer_.refuse(op, "it takes a list of tensors as one value, which ONNX cannot do");
    });
  }

  const Program& source_;
  const ExportOptions& options_;
  std::unique_ptr<Program> program_;
  Legalizer legalizer_;
  Graph graph_;
};

/// Tries the opsets from `opset` up, until one succeeds or no higher one would help.
std::unique_ptr<Attempt> attempt_from(const Program& source, const Profile& profile, int opset,
                                      const ExportOptions& options) {
  auto attempt = std::make_unique<Attempt>(source, profile, opset, options);
  while (attempt->should_go_higher()) {
    attempt = std::make_unique<Attempt>(source, profile, attempt->opset() + 1, options);
  }
  return attempt;
}

/// A copy of `source` in which only the values that `--outputs` takes have names.
std::unique_ptr<Program> with_cut_points_named(const Program& source,
                                               const ExportOptions& options) {
  std::set<std::string_view> cut_points;
  for (const Identifier name : options.cut_points) {
    cut_points.insert(name.str());
  }
  std::unique_ptr<Program> copy = clone(source);
  walk(*copy, [&](const Operation& op) {
    for (Value* result : op.results()) {
      if (!cut_points.contains(result->name().str())) result->set_name({});
    }
  });
  return copy;
}

/// Each copy of a program gives its ops the same ids. A pass that builds an op anew keeps only its
/// location.
std::vector<const Operation*> refused_ops_in(const Program& copy, const Attempt& attempt) {
  std::set<std::uint32_t> ids;
  std::set<std::string> places;
  for (const Refusal& refusal : attempt.legalizer().refusals()) {
    ids.insert(refusal.origin->id());
    places.insert(to_string(refusal.origin->location()));
  }
  places.erase("");
  std::vector<const Operation*> refused;
  walk(copy, [&](const Operation& op) {
    if (ids.contains(op.id()) || places.contains(to_string(op.location()))) refused.push_back(&op);
  });
  return refused;
}

/// Advice on `--outputs` that leave out the refused ops, or nothing. The cut is exported as a test,
/// since some obstacles show only once the others are gone.
std::string advised_cut(const Program& source, const Attempt& failed, const Profile& profile,
                        const ExportOptions& options, int tries_left = 4) {
  const std::unique_ptr<Program> part = with_cut_points_named(source, options);
  const std::optional<std::vector<std::string>> outputs =
      cut_avoiding(*part, refused_ops_in(*part, failed));
  if (!outputs || tries_left == 0) return {};
  cut(*part, {}, *outputs);
  const Attempt attempt(*part, profile, failed.opset(), options);
  if (!attempt.succeeded()) return advised_cut(*part, attempt, profile, options, tries_left - 1);
  return "The part before that can be exported with --outputs " + shell_word(join(*outputs, ","));
}

/// Nothing for the default export.
std::string for_whom(const Profile& profile) {
  return profile.keyword == kReferenceKernels ? "" : strformat(" for {}", profile.runtime);
}

int first_opset(const Profile& profile, const ExportOptions& options) {
  const int wanted = options.opset.value_or(kDefaultOpset);
  if (wanted > profile.highest_opset || (wanted < kLowestOpset && !options.raise_opset)) {
    fail(ErrorKind::Usage, "the opset must be from {} to {}", kLowestOpset, profile.highest_opset);
  }
  return std::max(wanted, kLowestOpset);
}

}  // namespace

Capabilities capabilities_of(const Quirks& quirks) {
  return {.index_dtype = DType::I64,
          .widest_float = quirks.computes_in_32_bits ? DType::F32 : DType::F64,
          .has_complex = false,
          .divides_exactly = !quirks.divides_inexactly,
          .compares_floats_exactly = true,
          .sorts_stably = !quirks.sorts_unstably,
          .has_constant_weights = true,
          .takes_one_sequence = true,
          .has_loops = !quirks.has_no_loops};
}

std::string goal_of(const Profile& profile) {
  return "export to ONNX" + for_whom(profile);
}

Exported export_program(Program& source, const Profile& profile, const ExportOptions& options) {
  const int opset = first_opset(profile, options);
  if (outputs_of(source).empty()) refuse("cannot export a program without outputs to ONNX");
  const ShapeAnalysis shapes(source);
  adopt_types(source, shapes);

  if (options.opset && !options.raise_opset) {
    Attempt attempt(source, profile, opset, options);
    if (attempt.succeeded()) return std::move(attempt).finished(shapes);
    const auto higher =
        attempt.should_go_higher() ? attempt_from(source, profile, opset + 1, options) : nullptr;
    const bool is_way_out = higher && higher->succeeded();
    attempt.legalizer().throw_if_refused(
        strformat("export to ONNX opset {}{}", opset, for_whom(profile)),
        is_way_out ? strformat("The lowest opset that can is {}.", higher->opset())
                   : advised_cut(source, attempt, profile, options));
  }
  const std::unique_ptr<Attempt> attempt = attempt_from(source, profile, opset, options);
  if (!attempt->succeeded()) {
    attempt->legalizer().throw_if_refused(goal_of(profile),
                                          advised_cut(source, *attempt, profile, options));
  }
  Exported exported = std::move(*attempt).finished(shapes);
  if (exported.opset != options.opset.value_or(kDefaultOpset)) {
    exported.notes.push_back(strformat("the opset was raised to {}", exported.opset));
  }
  return exported;
}

}  // namespace pirkit::onnx
