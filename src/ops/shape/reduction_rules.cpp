// Reductions, scans, normalisations and losses.

#include <algorithm>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

/// `reduce(x, axes, keep, all)`. An empty list of axes means all axes.
ValueShape reduce(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const bool keeps = query.flag(2);
  const std::optional<Ints> axes = query.flag(3) ? Ints() : query.known_constants(1);
  if (!axes) {
    const std::int64_t dropped =
        keeps ? 0 : std::min<std::int64_t>(std::ssize(query.integers(1)), x.rank());
    return ValueShape::tensor(x.dtype, Dims(x.rank() - dropped));
  }
  std::vector<bool> is_reduced = marked_axes(*axes, x.rank());
  if (axes->empty()) is_reduced.flip();
  if (!keeps) return ValueShape::tensor(x.dtype, without_axes(x.dims, is_reduced));
  ValueShape out = shaped_like(x);
  for (std::size_t i = 0; i < out.dims.size(); ++i) {
    if (is_reduced[i]) out.dims[i] = 1;
  }
  return out;
}

/// A reduction that also computes the contents, if it reduces integers to a single element.
ValueShape fold(const ShapeQuery& query, FunctionRef<Dim(const Dim&, const Dim&)> combine) {
  ValueShape out = reduce(query);
  const ValueShape& x = query.tensor(0);
  if (x.contents.empty() || is_float(x.dtype) || followed_count(out.dims) != 1) return out;
  Dim total = as_integer(x.contents[0]);
  for (const Element& element : std::span(x.contents).subspan(1)) {
    total = combine(total, as_integer(element));
  }
  out.contents = {total};
  return out;
}

ValueShape sum(const ShapeQuery& query) {
  ValueShape out = fold(query, std::plus());
  if (out.dtype == DType::Bool || out.dtype == DType::I32) out.dtype = DType::I64;
  // With a dtype of its own, the op casts before it adds.
  const DType wanted = query.attribute("dtype").as_dtype();
  if (wanted != DType::Undefined && !is_integer(wanted)) out.contents.clear();
  return out;
}

ValueShape product_rule(const ShapeQuery& query) {
  return fold(query, std::multiplies());
}

ValueShape largest(const ShapeQuery& query) {
  return fold(query, [](const Dim& left, const Dim& right) { return max(left, right); });
}

ValueShape smallest(const ShapeQuery& query) {
  return fold(query, [](const Dim& left, const Dim& right) { return min(left, right); });
}

/// A mean of the two middle elements has the indices of both.
ValueShape median_indices(const ShapeQuery& query) {
  ValueShape out = reduce(query);
  if (query.text("mode") == "avg") out.dims.emplace_back(2);
  return out;
}

ValueShape scan(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  return ValueShape::tensor(x.dtype, query.flag("flatten") ? Dims{product(x.dims)} : x.dims);
}

/// Half floats are summed up in single precision.
DType statistics_dtype(DType dtype) {
  return dtype == DType::F16 || dtype == DType::BF16 ? DType::F32 : dtype;
}

/// The shape of the input. Each other argument must have one element for each channel.
ValueShape per_channel(const ShapeQuery& query) {
  ValueShape out = shaped_like(query.tensor(0));
  Dim& channels = out.dims[image_axes(query, out).channel];
  for (int i = 1; i < query.argument_count(); ++i) {
    if (query.has(i)) channels = agreed(channels, product(query.tensor(i).dims), "channel counts");
  }
  return out;
}

ValueShape layer_norm(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const Dim normalized = product(subrange(x.dims, query.axis("begin_norm_axis", x)));
  for (const char* name : {"scale", "bias"}) {
    if (query.has(name)) agreed(normalized, product(query.tensor(name).dims), "normalised sizes");
  }
  return shaped_like(x);
}

ValueShape layer_statistics(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  return ValueShape::tensor(statistics_dtype(x.dtype), subrange(x.dims, 0, query.axis(1, x)));
}

ValueShape rms_statistics(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  const std::size_t count = std::min(query.constants("normalized_shape").size(), x.dims.size());
  if (count > 0 && query.has("scale")) {
    agreed(product(subrange(x.dims, x.dims.size() - count)), product(query.tensor("scale").dims),
           "normalised sizes");
  }
  return ValueShape::tensor(statistics_dtype(x.dtype), subrange(x.dims, 0, x.dims.size() - count));
}

ValueShape instance_statistics(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  return ValueShape::tensor(statistics_dtype(x.dtype), {x.dims[0] * x.dims[1]});
}

/// A scalar, unless the op's `reduction` is "none".
ValueShape loss(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  if (query.has(1)) broadcast_dims(x.dims, query.tensor(1).dims);
  return ValueShape::tensor(x.dtype, query.text("reduction") == "none" ? x.dims : Dims());
}

ValueShape channel_scales(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  return ValueShape::tensor(x.dtype, {x.dims[query.axis("quant_axis", x)]});
}

ValueShape bincount(const ShapeQuery& query) {
  if (!query.has("weights")) return ValueShape::tensor(DType::I64, {Dim()});
  const DType dtype = query.tensor("weights").dtype;
  return ValueShape::tensor(dtype == DType::F32 ? dtype : DType::F64, {Dim()});
}

ValueShape histogram(const ShapeQuery& query) {
  const bool counts = !query.has("weight") && !query.flag("density");
  return ValueShape::tensor(counts ? DType::I64 : DType::F32, {query.integer("bins")});
}

}  // namespace

HookTable<ShapeRule> reduction_rules() {
  return {
      {"bincount", bincount},
      {"channel_scales", channel_scales},
      {"histogram", histogram},
      {"instance_statistics", instance_statistics},
      {"largest", largest},
      {"layer_norm", layer_norm},
      {"layer_statistics", layer_statistics},
      {"loss", loss},
      {"median_indices", median_indices},
      {"per_channel", per_channel},
      {"product", product_rule},
      {"reduce", reduce},
      {"rms_statistics", rms_statistics},
      {"scan", scan},
      {"smallest", smallest},
      {"sum", sum},
  };
}

}  // namespace pirkit
