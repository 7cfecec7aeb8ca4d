#include "convert/onnx/export.h"

#include <algorithm>

#include "convert/onnx/clean_up.h"
#include "convert/onnx/dim_names.h"
#include "convert/onnx/fuse.h"
#include "convert/onnx/half_precision.h"
#include "convert/onnx/lowerer.h"
#include "convert/onnx/rules.h"
#include "ops/shape/clause.h"
#include "passes/decompose/decompose.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/passes.h"
#include "pirkit/passes/surgery.h"
#include "support/text.h"

namespace pirkit::onnx {
namespace {

/// Paddle declares some types that do not hold at run time, and misses sizes that do.
void adopt_types(Program& source, const ShapeAnalysis& shapes) {
  const auto adopt = [&](ValueRange values) {
    for (Value* value : values) {
      value->set_type(shapes.type_of(*value));
    }
  };
  walk(source, [&](const Operation& op) {
    adopt(op.results());
    for (const Region* region : op.regions()) {
      for (const Block* block : region->blocks()) {
        adopt(block->arguments());
      }
    }
  });
}

bool has_op_without_shape_rule(const Program& source) {
  const auto find = [](const Operation& op) {
    const bool computes = op.num_operands() > 0 && op.num_results() > 0 && op.num_regions() == 0;
    return computes && !has_shape_rule(op) ? WalkResult::Stop : WalkResult::Continue;
  };
  return walk(source, find) == WalkResult::Stop;
}

/// A lowering of the whole program, for one opset.
class Attempt {
 public:
  Attempt(Program& source, int opset)
      : source_(source),
        program_(std::make_unique<Program>(source.context())),
        graph_(*program_, opset) {
    const auto lacks_rule = [&](const Operation& op) {
      return !rules_of(op.context(), *definition(op)).at(opset);
    };
    decompose(source, lacks_rule, obstacles_);

    for (const Operation* write : find_visible_writes(source)) {
      obstacles_.add(*write, "it overwrites a parameter or a shared value, which ONNX cannot do");
      refused_.push_back(write);
    }
    shapes_.emplace(source);
    adopt_types(source, *shapes_);
    Lowerer lowerer(source, graph_, obstacles_);
    lowerer.lower_block(source.body());
    refused_.insert(refused_.end(), lowerer.refused().begin(), lowerer.refused().end());
  }

  int opset() const { return graph_.opset(); }
  bool succeeded() const { return obstacles_.empty(); }
  bool should_go_higher() const {
    return !succeeded() && graph_.wants_higher_opset() && opset() < kHighestOpset;
  }

  void throw_if_failed(std::string_view goal, std::string_view advice = {}) const {
    if (!succeeded()) obstacles_.throw_if_any(goal, advice.empty() ? advised_cut() : advice);
  }

  Exported finished(bool fp16) && {
    sweep(graph_);
    fuse_nodes(graph_);
    if (fp16) use_half_precision(graph_);
    sweep(graph_);
    finish(graph_);
    DimNamer dims(*shapes_);
    Exported exported = {.opset = opset()};
    exported.inputs = dims.name(inputs_of(source_), inputs_of(*program_));
    exported.outputs = dims.name(outputs_of(source_), outputs_of(*program_));
    exported.program = std::move(program_);
    return exported;
  }

 private:
  std::string advised_cut() const {
    const std::optional<std::vector<std::string>> cut = cut_avoiding(source_, refused_);
    if (!cut) return {};
    return "The part before that can be exported with --outputs " + shell_word(join(*cut, ","));
  }

  const Program& source_;
  std::optional<ShapeAnalysis> shapes_;
  std::unique_ptr<Program> program_;
  Graph graph_;
  Obstacles obstacles_;
  std::vector<const Operation*> refused_;
};

/// The first that succeeds, or the first whose obstacles no higher opset removes.
std::unique_ptr<Attempt> attempt_from(Program& source, int opset) {
  auto attempt = std::make_unique<Attempt>(source, opset);
  while (attempt->should_go_higher()) {
    attempt = std::make_unique<Attempt>(source, attempt->opset() + 1);
  }
  return attempt;
}

int first_opset(const ExportOptions& options) {
  const int wanted = options.opset.value_or(kDefaultOpset);
  if (wanted > kHighestOpset || (wanted < kLowestOpset && !options.raise_opset)) {
    fail(ErrorKind::Usage, "the opset must be from {} to {}", kLowestOpset, kHighestOpset);
  }
  return std::max(wanted, kLowestOpset);
}

}  // namespace

Exported export_program(Program& source, const ExportOptions& options) {
  const int opset = first_opset(options);
  if (outputs_of(source).empty()) refuse("cannot export a program without outputs to ONNX");
  // Decompositions take the sizes that they find in types as constants.
  if (has_op_without_shape_rule(source)) adopt_types(source, ShapeAnalysis(source));
  if (options.opset && !options.raise_opset) {
    Attempt attempt(source, opset);
    if (attempt.succeeded()) return std::move(attempt).finished(options.fp16);
    const auto higher = attempt.should_go_higher() ? attempt_from(source, opset + 1) : nullptr;
    const bool is_way_out = higher && higher->succeeded();
    attempt.throw_if_failed(
        strformat("export to ONNX opset {}", opset),
        is_way_out ? strformat("The lowest opset that can is {}.", higher->opset()) : "");
  }
  const std::unique_ptr<Attempt> attempt = attempt_from(source, opset);
  attempt->throw_if_failed("export to ONNX");
  Exported exported = std::move(*attempt).finished(options.fp16);
  if (exported.opset != options.opset.value_or(kDefaultOpset)) {
    exported.notes.push_back(strformat("the opset was raised to {}", exported.opset));
  }
  return exported;
}

}  // namespace pirkit::onnx
