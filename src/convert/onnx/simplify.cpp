#include "convert/onnx/simplify.h"

#include <algorithm>

#include "convert/onnx/dialect.h"
#include "convert/onnx/elements.h"
#include "convert/onnx/evaluate.h"
#include "convert/onnx/vocabulary.h"

namespace pirkit::onnx {
namespace {

constexpr std::int64_t kLargestInspected = 1 << 12;

bool is_all(Term term, double value) {
  const std::optional<Tensor> tensor = term.constant();
  if (!tensor || tensor->size() > kLargestInspected) return false;
  return std::ranges::count(tensor->to_doubles(), value) == tensor->size();
}

/// Whether broadcasting against a tensor of `dims` leaves the shape of `x` as it is.
bool covers(Term x, const Ints& dims) {
  const auto fits = [](std::int64_t size, std::int64_t own) {
    return size == 1 || (size == own && size != kDynamic);
  };
  return x.rank() >= std::ssize(dims) &&
         std::equal(dims.rbegin(), dims.rend(), x.dims().rbegin(), fits);
}

Term unless_neutral(Term x, Term other, double neutral) {
  return is_all(other, neutral) && covers(x, other.dims()) ? x : Term();
}

Term without_neutral_operand(const Node& node) {
  const double neutral = node.is({"Add", "Sub", "Or"}) ? 0 : 1;
  const Term left = unless_neutral(node.input(0), node.input(1), neutral);
  if (left.exists() || node.is({"Sub", "Div", "Pow"})) return left;
  return unless_neutral(node.input(1), node.input(0), neutral);
}

Term chosen_side(const Node& where) {
  const Term condition = where.input();
  if (!is_all(condition, 0) && !is_all(condition, 1)) return {};
  const std::size_t side = is_all(condition, 1) ? 1 : 2;
  const Term x = where.input(side);
  return covers(x, condition.dims()) && covers(x, where.input(3 - side).dims()) ? x : Term();
}

bool has_same_shape_and_size(Term from, Term to) {
  return from.has_rank() && from.dims() == to.dims() &&
         std::ranges::count(to.dims(), kDynamic) <= 1;
}

bool does_nothing(const Node& node) {
  const Term x = node.input();
  if (node.is({"Cast"})) return x.dtype() == node.output().dtype();
  if (node.is({"Concat", "Sum", "Min", "Max"})) return node.inputs().size() == 1;
  if (node.is({"Reshape", "Flatten"})) return has_same_shape_and_size(x, node.output());
  if (node.is({"Transpose"})) return std::ranges::is_sorted(node.ints("perm"));
  if (node.is({"Tile"})) return is_all(node.input(1), 1);
  if (node.is({"Pad"})) return is_all(node.input(1), 0);
  if (node.is({"Clip"})) return node.inputs().size() == 1;
  if (node.is({"Expand"})) {
    const std::optional<Ints> sizes = node.input(1).ints();
    return sizes && covers(x, *sizes);
  }
  if (node.is({"Slice"})) {
    const std::optional<std::vector<Span>> spans = spans_of(node);
    return spans && std::ranges::all_of(*spans, &Span::is_whole);
  }
  return node.is({"Identity", "Split"});
}

Term constant_sizes(const Node& node) {
  const Term x = node.input();
  if (!is_static(x.dims())) return {};
  if (node.is({"Shape"})) return node.graph().ints(x.dims());
  return node.graph().constant(element_count(x.dims()).value_or(0), DType::I64);
}

/// A folded weight goes by the name of the weight that it came from.
Term constant_from(const Node& node, const Tensor& tensor) {
  const Term folded = node.graph().constant(tensor);
  if (folded.value()->name().empty()) folded.value()->set_name(node.input().value()->name());
  return folded;
}

bool has_ranks(const Node& node) {
  const auto is_usable = [](Term input) { return !input.exists() || input.has_rank(); };
  return node.operation().num_results() == 1 && node.input().exists() && node.output().has_rank() &&
         std::ranges::all_of(node.inputs(), is_usable);
}

// Rewrites.

/// What `x` was before any changes of its shape.
Term before_reshaping(Term x) {
  while (const auto node = Node::behind(x, {"Reshape", "Squeeze", "Unsqueeze", "Flatten"})) {
    x = node->input();
  }
  return x;
}

Term merge_casts(const Node& node) {
  const std::optional<Node> first = Node::behind(node.input(), {"Cast"});
  if (!first || !holds_all_of(first->output().dtype(), first->input().dtype())) return {};
  return cast(first->input(), node.output().dtype());
}

/// Whether a Reshape with constant sizes can give this shape.
bool is_spelled_by_constants(const Ints& dims) {
  return std::ranges::count(dims, kDynamic) <= 1 && std::ranges::count(dims, 0) == 0;
}

bool moves_only_unit_axes(const Node& transpose) {
  Ints moved = transpose.ints("perm");
  std::erase_if(moved, [&](std::int64_t axis) { return transpose.input().size(axis) == 1; });
  return std::ranges::is_sorted(moved);
}

Term merge_transposes(const Node& node) {
  const Ints& dims = node.output().dims();
  if (moves_only_unit_axes(node) && is_spelled_by_constants(dims)) {
    return reshape(before_reshaping(node.input()), dims);
  }
  const std::optional<Node> first = Node::behind(node.input(), {"Transpose"});
  if (!first || !first->input().has_rank()) return {};
  const Ints inner = first->ints("perm");
  Ints permutation = node.ints("perm");
  for (std::int64_t& axis : permutation) {
    axis = inner[axis];
  }
  return transpose(first->input(), permutation);
}

bool is_size_of(const Element& element, Term x, std::size_t axis) {
  const auto shape = element.is_constant() ? std::nullopt : Node::behind(element.source, {"Shape"});
  return shape && shape->input().is(x) && std::cmp_equal(element.value, axis);
}

/// The target of a Reshape as constants, with 0 for a size that stays and -1 for the one that
/// follows from the rest.
std::optional<Ints> constant_target(const Node& node) {
  const std::optional<Elements> elements = elements_of(node.input(1));
  if (!elements) return std::nullopt;
  Ints sizes = node.output().dims();
  if (std::ranges::count(sizes, 0) > 0) return std::nullopt;
  if (std::ranges::count(sizes, kDynamic) <= 1) return sizes;
  bool is_inferred = false;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const Element element = (*elements)[i];
    if (sizes[i] != kDynamic) continue;
    if (is_size_of(element, node.input(), i) || (element.is_constant() && element.value == 0)) {
      sizes[i] = 0;
    } else if (!element.is_constant() || std::exchange(is_inferred, true)) {
      return std::nullopt;
    }
  }
  return sizes;
}

Term plain_reshape(const Node& node) {
  const std::optional<Ints> sizes = constant_target(node);
  if (!sizes) return {};
  const bool copies_sizes = std::ranges::count(*sizes, 0) > 0;
  return reshape(copies_sizes ? node.input() : before_reshaping(node.input()), *sizes);
}

/// A Squeeze, an Unsqueeze or a Flatten that follows another change of shape.
Term merge_reshapes(const Node& node) {
  const Term origin = before_reshaping(node.input());
  if (origin.is(node.input())) return {};
  const Ints& dims = node.output().dims();
  if (is_spelled_by_constants(dims)) return reshape(origin, dims);
  const std::optional<Node> first = Node::behind(node.input(), {"Squeeze", "Unsqueeze"});
  const bool undoes_it = first && !node.is({"Flatten", first->name()}) &&
                         node.attribute_or_operand("axes") == first->attribute_or_operand("axes");
  return undoes_it ? first->input() : Term();
}

/// `x * rsqrt(y)` as a quotient, which is also how runtimes expect to find an RMS norm.
Term quotient_by_root(const Node& product) {
  for (const std::size_t side : {0, 1}) {
    const std::optional<Node> inverse = Node::behind(product.input(side), {"Reciprocal"});
    if (inverse && Node::behind(inverse->input(), {"Sqrt"})) {
      return product.input(1 - side) / inverse->input();
    }
  }
  return {};
}

Term without_empty_parts(const Node& node) {
  const std::int64_t axis = node.integer("axis", 0);
  Terms parts = node.inputs();
  const auto dropped = std::erase_if(parts, [&](Term part) { return part.size(axis) == 0; });
  return dropped > 0 && !parts.empty() ? concat(parts, axis) : Term();
}

}  // namespace

Term fold(const Node& node) {
  if (!has_ranks(node)) return {};
  if (does_nothing(node)) return node.input();
  if (const std::optional<Tensor> tensor = evaluate(node)) return constant_from(node, *tensor);
  if (node.is({"Shape", "Size"})) return constant_sizes(node);
  if (node.is({"Add", "Sub", "Mul", "Div", "Pow", "And", "Or"}))
    return without_neutral_operand(node);
  if (node.is({"Where"})) return chosen_side(node);
  const auto first =
      node.is({"Not", "Neg"}) ? Node::behind(node.input(), {node.name()}) : std::nullopt;
  return first ? first->input() : Term();
}

Term rewrite(const Node& node) {
  if (!has_ranks(node)) return {};
  const Term result = node.output();
  const auto is_own = [&](const Element& element) { return element.source.is(result); };
  if (const auto elements = elements_of(result);
      elements && std::ranges::none_of(*elements, is_own)) {
    return assemble(node.graph(), *elements, result.dtype(), result.rank());
  }
  if (node.is({"Cast"})) return merge_casts(node);
  if (node.is({"Transpose"})) return merge_transposes(node);
  if (node.is({"Reshape"})) return plain_reshape(node);
  if (node.is({"Squeeze", "Unsqueeze", "Flatten"})) return merge_reshapes(node);
  if (node.is({"Mul"})) return quotient_by_root(node);
  if (node.is({"Concat"})) return without_empty_parts(node);
  return {};
}

}  // namespace pirkit::onnx
