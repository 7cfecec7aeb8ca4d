#include "convert/onnx/node.h"

#include <algorithm>

#include "support/format.h"

namespace pirkit::onnx {
namespace {

/// Paddle and its users write "to the end" as this or more.
constexpr std::int64_t kPastAnySize = std::numeric_limits<std::int32_t>::max();

Span span_within(std::int64_t size, std::int64_t start, std::int64_t end, std::int64_t step) {
  if (step == 0) fail_invalid("a slice cannot have the step 0");
  if (size == kDynamic) return {.is_whole = start == 0 && step == 1 && end >= kPastAnySize};
  if (size == 0) return {.count = 0, .is_whole = true};
  const auto place = [&](std::int64_t bound, std::int64_t lowest) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, step > 0 ? size : size - 1);
  };
  start = place(start, 0);
  end = place(end, step > 0 ? 0 : -1);
  step = std::clamp(step, -size, size);
  const std::int64_t distance = step > 0 ? end - start : start - end;
  const std::int64_t count = distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1;
  return {start, step, count, count == size && start == 0};
}

}  // namespace

std::optional<Node> Node::behind(Term term) {
  const Operation* op = term.value()->defining_op();
  return op ? std::optional(Node(term.graph(), *op)) : std::nullopt;
}

std::optional<Node> Node::behind(Term term, ListRef<std::string_view> names) {
  const std::optional<Node> node = behind(term);
  return node && node->is(names) ? node : std::nullopt;
}

bool Node::is(ListRef<std::string_view> names) const {
  return std::ranges::find(names, name()) != names.end();
}

Term Node::input(std::size_t index) const {
  return {*graph_, index < op_->num_operands() ? op_->operand(index) : nullptr};
}

Terms Node::inputs() const {
  Terms terms;
  for (Value* operand : op_->operands()) {
    terms.emplace_back(*graph_, operand);
  }
  return terms;
}

std::int64_t Node::integer(std::string_view attribute, std::int64_t fallback) const {
  const Attribute value = op_->find_attr(attribute);
  return value ? value.as_int() : fallback;
}

Ints Node::ints(std::string_view attribute, Ints fallback) const {
  const Attribute value = op_->find_attr(attribute);
  return value ? value.as_ints() : std::move(fallback);
}

std::optional<Ints> Node::attribute_or_operand(std::string_view attribute) const {
  return input(1).exists() ? input(1).ints() : ints(attribute);
}

std::optional<std::vector<Span>> spans_of(const Node& slice) {
  const Term x = slice.input();
  const std::optional<Ints> axes = slice.input(3).ints();
  if (!axes) return std::nullopt;
  const std::optional<Ints> starts = slice.input(1).ints();
  const std::optional<Ints> ends = slice.input(2).ints();
  const std::optional<Ints> steps =
      slice.input(4).exists() ? slice.input(4).ints() : Ints(axes->size(), 1);
  for (const std::optional<Ints>& list : {starts, ends, steps}) {
    if (list && list->size() != axes->size()) fail_invalid("a slice needs a bound for each axis");
  }

  std::vector<Span> spans;
  for (const std::int64_t size : x.dims()) {
    spans.push_back({.count = size, .is_whole = true});
  }
  for (std::size_t i = 0; i < axes->size(); ++i) {
    const std::int64_t axis = x.axis((*axes)[i]);
    const bool is_known = starts && ends && steps;
    spans[axis] =
        is_known ? span_within(x.size(axis), (*starts)[i], (*ends)[i], (*steps)[i]) : Span();
  }
  return spans;
}

}  // namespace pirkit::onnx
