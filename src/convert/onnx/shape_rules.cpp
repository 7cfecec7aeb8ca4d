#include "convert/onnx/shape_rules.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <unordered_map>

#include "convert/onnx/elements.h"
#include "convert/onnx/vocabulary.h"
#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

/// A size, or kDynamic where it is none that a tensor could have.
std::int64_t sane(double size) {
  return size >= 0 && size <= limits::kElements ? static_cast<std::int64_t>(size) : kDynamic;
}

std::int64_t product(ListRef<std::int64_t> dims) {
  return element_count(dims).value_or(kDynamic);
}

Ints without(const Ints& dims, const Ints& axes, bool keep_as_one) {
  std::vector<bool> is_gone(dims.size() + 1);
  for (const std::int64_t axis : axes) {
    is_gone[normalize_axis(axis, std::ssize(dims))] = true;
  }
  Ints rest;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (!is_gone[i] || keep_as_one) rest.push_back(is_gone[i] ? 1 : dims[i]);
  }
  return rest;
}

Ints part(const Ints& dims, std::int64_t first, std::int64_t end = kEnd) {
  end = std::clamp<std::int64_t>(end, 0, std::ssize(dims));
  return {dims.begin() + std::clamp<std::int64_t>(first, 0, end), dims.begin() + end};
}

Ints joined(std::initializer_list<Ints> parts) {
  Ints dims;
  for (const Ints& each : parts) {
    dims.insert(dims.end(), each.begin(), each.end());
  }
  return dims;
}

Shape same_rank(const Node& node) {
  return Ints(node.input().rank(), kDynamic);
}

Shape reduced_shape(const Node& node) {
  std::optional<Ints> axes = node.attribute_or_operand("axes");
  if (!axes) return std::nullopt;
  if (axes->empty()) axes = axes_between(0, node.input().rank());
  return without(node.input().dims(), *axes, node.integer("keepdims", 1) != 0);
}

Shape arg_extreme(const Node& node) {
  return without(node.input().dims(), {node.integer("axis", 0)}, node.integer("keepdims", 1) != 0);
}

Shape squeezed(const Node& node) {
  const std::optional<Ints> axes = node.attribute_or_operand("axes");
  if (!axes || axes->empty()) return std::nullopt;
  return without(node.input().dims(), *axes, false);
}

Shape unsqueezed(const Node& node) {
  std::optional<Ints> axes = node.attribute_or_operand("axes");
  if (!axes) return std::nullopt;
  Ints dims = node.input().dims();
  for (std::int64_t& axis : *axes) {
    axis = normalize_axis(axis, std::ssize(dims) + std::ssize(*axes));
  }
  std::ranges::sort(*axes);
  if (std::ranges::adjacent_find(*axes) != axes->end()) fail_invalid("an axis is given twice");
  for (const std::int64_t axis : *axes) {
    dims.insert(dims.begin() + axis, 1);
  }
  return dims;
}

Shape reshaped(const Node& node) {
  Shape dims = sizes_in(node.input(1));
  if (!dims) return std::nullopt;
  const Ints from = node.input().has_rank() ? node.input().dims() : Ints{kDynamic};
  // What is left of both shapes without the sizes that are copied tells the one that is inferred.
  Ints rest_of_input = from;
  Ints rest_of_output = *dims;
  for (std::size_t i = 0; i < dims->size(); ++i) {
    if ((*dims)[i] != 0 || node.integer("allowzero", 0) != 0) continue;
    const bool is_known = node.input().has_rank() && i < from.size();
    (*dims)[i] = is_known ? from[i] : kDynamic;
    rest_of_output[i] = 1;
    if (is_known) rest_of_input[i] = 1;
  }
  const auto open = std::ranges::find(rest_of_output, kDynamic);
  if (open == rest_of_output.end()) return dims;
  *open = 1;
  if (is_static(rest_of_input) && product(rest_of_output) > 0) {
    (*dims)[open - rest_of_output.begin()] = product(rest_of_input) / product(rest_of_output);
  }
  return dims;
}

Shape flattened(const Node& node) {
  const Ints& dims = node.input().dims();
  const std::int64_t given = node.integer("axis", 1);
  const std::int64_t axis = given < 0 ? node.input().axis(given) : given;
  return Ints{product(part(dims, 0, axis)), product(part(dims, axis))};
}

Shape transposed(const Node& node) {
  const Term x = node.input();
  Ints permutation = node.ints("perm");
  Ints dims;
  for (const std::int64_t axis : permutation) {
    dims.push_back(x.size(axis));
  }
  std::ranges::sort(permutation);
  if (permutation != axes_between(0, x.rank())) fail_invalid("the axes are no permutation");
  return dims;
}

Shape concatenated(const Node& node) {
  Ints dims = node.input().dims();
  const std::int64_t axis = node.input().axis(node.integer("axis", 0));
  dims[axis] = 0;
  for (const Term input : node.inputs()) {
    if (input.rank() != std::ssize(dims)) fail_invalid("tensors of different ranks are joined");
    for (std::int64_t i = 0; i < input.rank(); ++i) {
      const std::int64_t size = input.size(i);
      if (i != axis) {
        dims[i] = std::max(dims[i], size);
      } else {
        dims[i] = is_static({dims[i], size}) ? sane(1.0 * dims[i] + size) : kDynamic;
      }
    }
  }
  return dims;
}

Shape sliced_shape(const Node& node) {
  const std::optional<std::vector<Span>> spans = spans_of(node);
  if (!spans) return same_rank(node);
  Ints dims;
  for (const Span& span : *spans) {
    dims.push_back(span.count);
  }
  return dims;
}

Shape gathered(const Node& node) {
  const Ints& dims = node.input().dims();
  const std::int64_t axis = node.input().axis(node.integer("axis", 0));
  return joined({part(dims, 0, axis), node.input(1).dims(), part(dims, axis + 1)});
}

Shape gathered_nd(const Node& node) {
  const Term indices = node.input(1);
  if (indices.size(-1) == kDynamic) return std::nullopt;
  const std::int64_t used = node.integer("batch_dims", 0) + indices.size(-1);
  return joined({part(indices.dims(), 0, indices.rank() - 1), part(node.input().dims(), used)});
}

Shape expanded(const Node& node) {
  const Shape sizes = sizes_in(node.input(1));
  return sizes ? Shape(broadcast(node.input().dims(), *sizes)) : std::nullopt;
}

Shape tiled(const Node& node) {
  Ints dims = node.input().dims();
  const Shape repeats = sizes_in(node.input(1));
  if (!repeats || repeats->size() != dims.size()) return same_rank(node);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    dims[i] = product({dims[i], (*repeats)[i]});
  }
  return dims;
}

Shape padded(const Node& node) {
  Ints dims = node.input().dims();
  const std::optional<Elements> pads = elements_of(node.input(1));
  if (!pads || pads->size() != 2 * dims.size() || node.input(3).exists()) return same_rank(node);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    const Element before = (*pads)[i];
    const Element after = (*pads)[dims.size() + i];
    const bool is_known = dims[i] != kDynamic && before.is_constant() && after.is_constant();
    dims[i] = is_known ? sane(1.0 * dims[i] + before.value + after.value) : kDynamic;
  }
  return dims;
}

Shape ranged(const Node& node) {
  const std::optional<double> start = node.input(0).real();
  const std::optional<double> end = node.input(1).real();
  const std::optional<double> step = node.input(2).real();
  const auto is_exact = [](std::optional<double> bound) {
    return bound && std::abs(*bound) < 0x1p23 && *bound == std::floor(*bound);
  };
  if (!is_exact(start) || !is_exact(end) || !is_exact(step) || *step == 0) return Ints{kDynamic};
  return Ints{sane(std::max(std::ceil((*end - *start) / *step), 0.0))};
}

Shape multiplied(const Node& node) {
  const Term a = node.input(0);
  const Term b = node.input(1);
  Ints dims = broadcast(part(a.dims(), 0, a.rank() - 2), part(b.dims(), 0, b.rank() - 2));
  if (a.rank() > 1) dims.push_back(a.size(-2));
  if (b.rank() > 1) dims.push_back(b.size(-1));
  return dims;
}

Shape gemm(const Node& node) {
  return Ints{node.input(0).size(node.integer("transA", 0)),
              node.input(1).size(1 - node.integer("transB", 0))};
}

/// The batch, `channels`, and sizes that Paddle's own rule is left to tell.
Ints image(Term like, std::int64_t channels, std::int64_t spatial_size = kDynamic) {
  return joined({{like.size(0), channels}, Ints(part(like.dims(), 2).size(), spatial_size)});
}

Shape convolved(const Node& node) {
  const Term filter = node.input(1);
  if (!node.is({"ConvTranspose"})) return image(node.input(), filter.size(0));
  return image(node.input(), product({filter.size(1), node.integer("group", 1)}));
}

Shape pooled(const Node& node) {
  return image(node.input(), node.input().size(1),
               node.name().starts_with("Global") ? 1 : kDynamic);
}

Shape grid_sampled(const Node& node) {
  const Term grid = node.input(1);
  return joined({part(node.input().dims(), 0, 2), part(grid.dims(), 1, grid.rank() - 1)});
}

Shape roi_aligned(const Node& node) {
  return Ints{node.input(1).size(0), node.input().size(1), node.integer("output_height", 1),
              node.integer("output_width", 1)};
}

Shape top_k(const Node& node) {
  Ints dims = node.input().dims();
  dims[node.input().axis(node.integer("axis", -1))] = node.input(1).integer().value_or(kDynamic);
  return dims;
}

Shape one_hot(const Node& node) {
  Ints dims = node.input().dims();
  const std::int64_t axis = normalize_axis(node.integer("axis", -1), std::ssize(dims) + 1);
  dims.insert(dims.begin() + axis, node.input(1).integer().value_or(kDynamic));
  return dims;
}

/// Compress and Unique: some of the elements, or some of the slices along an axis.
Shape selected(const Node& node) {
  if (!node.operation().has_attr("axis")) return Ints{kDynamic};
  Ints dims = node.input().dims();
  dims[node.input().axis(node.integer("axis", 0))] = kDynamic;
  return dims;
}

Shape recurrent(const Node& node) {
  const Term x = node.input();
  return Ints{x.size(0), node.input(1).size(0), x.size(1), node.integer("hidden_size", kDynamic)};
}

Shape einsum(const Node& node) {
  const std::string& equation = node.operation().attr("equation").as_string();
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string::npos || equation.find('.', arrow) != std::string::npos) return {};
  const auto is_label = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  return Ints(std::ranges::count_if(equation.substr(arrow), is_label), kDynamic);
}

}  // namespace

Ints broadcast(Ints a, Ints b) {
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] == 1 || (a[i] == kDynamic && b[i] != 1)) {
      a[i] = b[i];
    } else if (b[i] != 1 && b[i] != kDynamic && b[i] != a[i]) {
      fail_invalid("sizes {} and {} do not broadcast", a[i], b[i]);
    }
  }
  return a;
}

Shape sizes_in(Term vector) {
  const std::optional<Elements> elements = elements_of(vector);
  if (!elements) return std::nullopt;
  Ints sizes;
  for (const Element& element : *elements) {
    sizes.push_back(element.is_constant() ? sane(element.value) : kDynamic);
  }
  return sizes;
}

ShapeRule* find_shape_rule(const Node& node) {
  static const std::unordered_map<std::string_view, ShapeRule*> kRules = {
      {"ArgMax", arg_extreme},
      {"ArgMin", arg_extreme},
      {"AveragePool", pooled},
      {"Compress", selected},
      {"Concat", concatenated},
      {"ConstantOfShape", [](const Node& n) { return sizes_in(n.input()); }},
      {"Conv", convolved},
      {"ConvTranspose", convolved},
      {"DeformConv", convolved},
      {"Det", [](const Node& n) -> Shape { return without(n.input().dims(), {-2, -1}, false); }},
      {"Einsum", einsum},
      {"Expand", expanded},
      {"Flatten", flattened},
      {"GRU", recurrent},
      {"Gather", gathered},
      {"GatherElements", [](const Node& n) -> Shape { return n.input(1).dims(); }},
      {"GatherND", gathered_nd},
      {"Gemm", gemm},
      {"GlobalAveragePool", pooled},
      {"GlobalMaxPool", pooled},
      {"GridSample", grid_sampled},
      {"LSTM", recurrent},
      {"LpPool", pooled},
      {"MatMul", multiplied},
      {"MaxPool", pooled},
      {"NonMaxSuppression", [](const Node&) -> Shape { return Ints{kDynamic, 3}; }},
      {"NonZero", [](const Node& n) -> Shape { return Ints{n.input().rank(), kDynamic}; }},
      {"OneHot", one_hot},
      {"Pad", padded},
      {"RNN", recurrent},
      {"RandomNormal", [](const Node& n) -> Shape { return n.ints("shape"); }},
      {"RandomUniform", [](const Node& n) -> Shape { return n.ints("shape"); }},
      {"Range", ranged},
      {"Reshape", reshaped},
      {"RoiAlign", roi_aligned},
      {"SequenceLength", [](const Node&) -> Shape { return Ints{}; }},
      {"Shape", [](const Node& n) -> Shape { return Ints{n.input().rank()}; }},
      {"Size", [](const Node&) -> Shape { return Ints{}; }},
      {"Slice", sliced_shape},
      {"Squeeze", squeezed},
      {"Tile", tiled},
      {"TopK", top_k},
      {"Transpose", transposed},
      {"Unique", selected},
      {"Unsqueeze", unsqueezed},
  };
  if (const auto found = kRules.find(node.name()); found != kRules.end()) return found->second;
  if (node.is({"DFT", "DepthToSpace", "Resize", "SpaceToDepth", "Attention"})) return same_rank;
  return node.name().starts_with("Reduce") ? reduced_shape : nullptr;
}

}  // namespace pirkit::onnx
