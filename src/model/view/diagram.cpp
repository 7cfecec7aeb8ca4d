#include "model/view/diagram.h"

#include <algorithm>

#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::view {
namespace {

constexpr std::int64_t kMostShownElements = 6;

/// An arrow costs Graphviz a hidden node in each row that it passes, and nobody can follow one
/// across many screens. Past this many rows, the user of a value names it instead.
constexpr std::size_t kLongestArrow = 40;

std::string literal_text(const Tensor& tensor, Type type) {
  if (tensor.size() > kMostShownElements) return to_string(type);
  const std::string elements =
      is_float(tensor.dtype())
          ? join(tensor.to_doubles(), ", ", [](double x) { return strformat("{:g}", x); })
          : join(tensor.to_ints(), ", ", [](std::int64_t x) { return std::to_string(x); });
  return tensor.size() == 1 ? "= " + elements : strformat("= [{}]", elements);
}

/// What its users show of a constant or a parameter; empty for any other op.
std::string folded_text(const Operation& op) {
  if (op.num_results() != 1 || !op.has_uses()) return {};
  const Value* value = op.result();
  if (op.is("builtin.parameter") || op.is("builtin.constant")) return to_string(value->type());
  const std::optional<Tensor> literal = literal_tensor(value);
  return literal ? literal_text(*literal, value->type()) : std::string();
}

/// Whether `op` only gathers a list of tensors for one other op, which then takes them itself.
bool is_folded_list(const Operation* op) {
  if (!op || !op->is("builtin.combine") || op->num_results() != 1) return false;
  const Operation* user = op->result()->sole_user();
  return user && !user->is("builtin.combine");
}

std::string operand_role(const Operation& op, std::size_t index) {
  const OpDef* def = definition(op);
  if (!def || index >= def->operands.size()) return strformat("#{}", index);
  return std::string(def->operands[index].name);
}

std::string region_label(const Operation& op, std::size_t index) {
  if (op.is("pd_op.if")) return index == 0 ? "then" : "else";
  return op.num_regions() == 1 ? "body" : strformat("region {}", index);
}

/// A bare box for `op`, titled as in the text form.
Box box_for(const Operation& op) {
  const std::string_view title = op.dialect() == "pd_op" ? op.short_name() : op.name().str();
  Box box = {.title = std::string(title), .op = &op};
  if (op.is("pd_op.data") || op.is("pd_op.feed") || op.is("pd_op.fetch")) {
    box.kind = Box::Kind::Port;
    box.title = op.is("pd_op.fetch") ? "output" : "input";
  } else if (op.num_regions() > 0 || op.dialect() == "cf") {
    box.kind = Box::Kind::Control;
  }
  return box;
}

/// Results that nothing uses go unnamed, unless that would leave no name.
void give_results(Box& box, const Operation& op) {
  for (const Value* result : op.results()) {
    if (result->type()) box.results.push_back(result);
    if (result->has_uses()) box.names.push_back(result->name());
  }
  if (op.is("pd_op.fetch")) {
    box.names = {op.attr("name").as_string()};
  } else if (box.names.empty() && !box.results.empty()) {
    box.names = {box.results.front()->name()};
  }
}

class Sketcher {
 public:
  explicit Sketcher(const Program& program)
      : sources_(program.value_id_limit()), folded_(program.value_id_limit()) {
    add_block(program.body(), diagram_.top, 0);
  }

  Diagram take() && { return std::move(diagram_); }

 private:
  void add_block(const Block& block, Frame& frame, std::size_t least_depth) {
    frame.span.first = diagram_.boxes.size();
    for (const ValueRange arguments : {block.arguments(), block.keyword_arguments()}) {
      for (const Value* value : arguments) {
        add(frame, {.kind = Box::Kind::Control,
                    .title = "argument",
                    .names = {value->name()},
                    .results = {value},
                    .depth = least_depth});
      }
    }
    for (const Operation& op : block) {
      if (std::string text = folded_text(op); !text.empty()) {
        folded_[op.result()->id()] = std::move(text);
      } else if (!is_folded_list(&op)) {
        add_op(op, frame, least_depth);
      }
    }
    frame.span.end = diagram_.boxes.size();
  }

  void add_op(const Operation& op, Frame& frame, std::size_t least_depth) {
    Box box = box_for(op);
    box.depth = least_depth;
    give_inflows(box, op);
    if (op.num_regions() > 0) return add_regions(std::move(box), frame.frames.emplace_back());
    give_results(box, op);
    add(frame, std::move(box));
  }

  /// The operands go into a box above the regions, and the results come from one below them.
  void add_regions(Box opening, Frame& frame) {
    const Operation& op = *opening.op;
    const std::size_t inner_depth = opening.depth + 1;
    const BoxId start = add(frame, std::move(opening));
    std::vector<BoxId> ends;
    for (std::size_t index = 0; index < op.num_regions(); ++index) {
      for (const Block* block : op.region(index).blocks()) {
        const BoxId first = diagram_.boxes.size();
        add_block(*block, frame.frames.emplace_back(Frame{region_label(op, index)}), inner_depth);
        if (first == diagram_.boxes.size()) continue;
        const std::size_t entries = std::max<std::size_t>(block->arguments().size(), 1);
        for (BoxId entry = first; entry < first + entries; ++entry) {
          diagram_.steps.push_back({start, entry});
        }
        ends.push_back(diagram_.boxes.size() - 1);
      }
    }
    if (ends.empty()) ends.push_back(start);

    Box closing = box_for(op);
    closing.title = "end " + closing.title;
    give_results(closing, op);
    for (const BoxId end : ends) {
      closing.depth = std::max(closing.depth, diagram_.boxes[end].depth + 1);
      diagram_.steps.push_back({end, diagram_.boxes.size()});
    }
    frame.span = {start, add(frame, std::move(closing)) + 1};
  }

  void give_inflows(Box& box, const Operation& op) const {
    for (std::size_t index = 0; index < op.num_operands(); ++index) {
      const Value* value = op.operand(index);
      if (value && is_folded_list(value->defining_op())) {
        const ValueRange parts = value->defining_op()->operands();
        for (std::size_t part = 0; part < parts.size(); ++part) {
          give_inflow(box, strformat("{}[{}]", operand_role(op, index), part), parts[part]);
        }
      } else {
        give_inflow(box, operand_role(op, index), value);
      }
    }
  }

  void give_inflow(Box& box, std::string role, const Value* value) const {
    if (!value) return;
    const std::optional<BoxId> source = sources_[value->id()];
    box.inflows.push_back({std::move(role), value, source, folded_[value->id()]});
    if (source) {
      box.depth = std::max(box.depth, diagram_.boxes[*source].depth + 1);
      box.follows_input |= diagram_.boxes[*source].follows_input;
    }
    if (box.kind == Box::Kind::Plain && defined_by(value, "builtin.parameter")) {
      box.kind = Box::Kind::Weighted;
    }
  }

  BoxId add(Frame& frame, Box box) {
    const BoxId id = diagram_.boxes.size();
    box.follows_input |= box.kind == Box::Kind::Port || box.kind == Box::Kind::Control;
    for (const Value* result : box.results) {
      sources_[result->id()] = id;
    }
    for (const Inflow& inflow : box.inflows) {
      if (inflow.source) diagram_.boxes[*inflow.source].last_reader = id;
    }
    diagram_.boxes.push_back(std::move(box));
    frame.boxes.push_back(id);
    return id;
  }

  Diagram diagram_;
  // By value id.
  std::vector<std::optional<BoxId>> sources_;
  std::vector<std::string> folded_;
};

}  // namespace

Diagram diagram_of(const Program& program) {
  return Sketcher(program).take();
}

void name_far_values(Diagram& diagram) {
  for (Box& box : diagram.boxes) {
    for (Inflow& inflow : box.inflows) {
      if (!inflow.source) continue;
      const Box& source = diagram.boxes[*inflow.source];
      // Graphviz draws such a box just above its only user, so the arrow is short.
      if (!source.follows_input && inflow.value->sole_user()) continue;
      if (box.depth - source.depth > kLongestArrow) {
        inflow.inline_text = strformat("← {}", inflow.value->name().str());
      }
    }
  }
}

}  // namespace pirkit::view
