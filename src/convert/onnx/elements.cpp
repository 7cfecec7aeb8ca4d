#include "convert/onnx/elements.h"

#include <algorithm>
#include <utility>

#include "convert/onnx/node.h"
#include "convert/onnx/vocabulary.h"
#include "pirkit/support/limits.h"

namespace pirkit::onnx {
namespace {

constexpr std::int64_t kLongestVector = 2 * limits::kRank;

std::optional<Elements> picked(Term from, const std::optional<Ints>& positions) {
  const std::optional<Elements> all = elements_of(from);
  if (!all || !positions) return std::nullopt;
  const std::int64_t size = std::ssize(*all);
  Elements elements;
  for (const std::int64_t position : *positions) {
    if (position < -size || position >= size) return std::nullopt;
    elements.push_back((*all)[position < 0 ? position + size : position]);
  }
  return elements;
}

std::optional<Elements> sliced(const Node& slice) {
  const auto spans = slice.input().has_rank() ? spans_of(slice) : std::nullopt;
  if (!spans || spans->size() != 1 || spans->front().count == kDynamic) return std::nullopt;
  Ints positions;
  for (std::int64_t i = 0; i < spans->front().count; ++i) {
    positions.push_back(spans->front().start + i * spans->front().step);
  }
  return picked(slice.input(), positions);
}

std::optional<Elements> joined(const Node& concat) {
  Elements elements;
  for (const Term part : concat.inputs()) {
    const std::optional<Elements> more = elements_of(part);
    if (!more) return std::nullopt;
    elements.insert(elements.end(), more->begin(), more->end());
  }
  return elements;
}

std::optional<Elements> sizes(const Node& shape) {
  if (!shape.input().has_rank()) return std::nullopt;
  Elements elements;
  for (const std::int64_t size : shape.input().dims()) {
    const Element dynamic = {shape.output(), std::ssize(elements)};
    elements.push_back(size == kDynamic ? dynamic : Element{{}, size});
  }
  return elements;
}

/// A size fits in int32: Paddle's own `shape` op gives it so.
bool fits_in_int32(const Element& element) {
  if (element.is_constant()) return std::in_range<std::int32_t>(element.value);
  return element.source.dtype() == DType::I32 || Node::behind(element.source, {"Shape"});
}

std::optional<Elements> converted(const Node& cast) {
  std::optional<Elements> elements = elements_of(cast.input());
  const bool narrows = cast.output().dtype() == DType::I32;
  if (elements && narrows && !std::ranges::all_of(*elements, fits_in_int32)) return std::nullopt;
  return elements;
}

std::optional<Elements> traced(Term term) {
  const std::optional<Node> node = Node::behind(term);
  if (!node) return std::nullopt;
  if (node->is({"Squeeze", "Unsqueeze", "Reshape"})) return elements_of(node->input());
  if (node->is({"Gather"})) return picked(node->input(), node->input(1).ints());
  if (node->is({"Slice"})) return sliced(*node);
  if (node->is({"Concat"})) return joined(*node);
  if (node->is({"Shape"})) return sizes(*node);
  if (node->is({"Cast"})) return converted(*node);
  return std::nullopt;
}

/// Constants, or elements of one source.
Term assemble_run(Graph& g, std::span<const Element> run, DType dtype, std::int64_t rank) {
  Ints values;
  for (const Element& element : run) {
    values.push_back(element.value);
  }
  const Ints dims(rank, std::ssize(run));
  const Term source = run.empty() ? Term() : run.front().source;
  if (!source.exists()) return g.constant(Tensor::from_ints(dtype, dims, values));
  if (source.rank() == 0) return cast(rank == 0 ? source : unsqueeze(source, {0}), dtype);
  const bool is_as_long = rank == 1 && source.size(0) == std::ssize(values);
  if (is_as_long && values == axes_between(0, source.size(0))) return cast(source, dtype);
  return cast(gather(source, g.constant(Tensor::from_ints(DType::I64, dims, values))), dtype);
}

bool continues_run(const Element& first, const Element& next) {
  return next.source.is(first.source) && (first.is_constant() || first.source.rank() == 1);
}

}  // namespace

std::optional<Elements> elements_of(Term term) {
  if (!term.exists() || !term.has_rank() || term.rank() > 1) return std::nullopt;
  if (term.dtype() != DType::I32 && term.dtype() != DType::I64) return std::nullopt;
  const std::int64_t count = term.rank() == 0 ? 1 : term.size(0);
  if (count == kDynamic || count > kLongestVector) return std::nullopt;

  const std::optional<Ints> values = term.ints();
  if (!values) {
    std::optional<Elements> elements = traced(term);
    if (elements && std::ssize(*elements) == count) return elements;
  }
  Elements elements;
  for (std::int64_t i = 0; i < count; ++i) {
    elements.push_back(values ? Element{{}, (*values)[i]} : Element{term, i});
  }
  return elements;
}

Term assemble(Graph& g, const Elements& elements, DType dtype, std::int64_t rank) {
  if (elements.empty()) return assemble_run(g, elements, dtype, rank);
  Terms runs;
  for (auto first = elements.begin(); first != elements.end();) {
    const auto end = std::find_if_not(first + 1, elements.end(), [&](const Element& next) {
      return continues_run(*first, next);
    });
    runs.push_back(assemble_run(g, {first, end}, dtype, rank));
    first = end;
  }
  return runs.size() == 1 ? runs.front() : concat(runs, 0);
}

}  // namespace pirkit::onnx
