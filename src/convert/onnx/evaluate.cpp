#include "convert/onnx/evaluate.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <map>

#include "pirkit/support/limits.h"

namespace pirkit::onnx {
namespace {

using Tensors = std::vector<Tensor>;
using Evaluated = std::optional<Tensor>;

/// How much larger than its operands a result may be.
constexpr std::size_t kFreeBytes = std::size_t{1} << 18;
/// Sizes and axes are always computed, since lowerings need them as constants.
constexpr std::int64_t kFreeElements = 2 * limits::kRank;

// Moving data, of any dtype.

Ints strides_of(const Ints& dims) {
  Ints strides(dims.size(), 1);
  for (std::size_t i = dims.size(); i > 1; --i) {
    strides[i - 2] = strides[i - 1] * dims[i - 1];
  }
  return strides;
}

/// The elements of `from` at `offset` plus each index of `dims` times `strides`.
Tensor strided(const Tensor& from, const Ints& dims, const Ints& strides, std::int64_t offset = 0) {
  const std::size_t width = size_of(from.dtype());
  std::vector<std::byte> bytes(element_count(dims).value_or(0) * width);
  const Bytes source = from.bytes();
  Ints index(dims.size());
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::memcpy(&bytes[at], &source[offset * width], width);
    for (std::size_t axis = dims.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < dims[axis]) break;
      offset -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return Tensor::from_bytes(from.dtype(), dims, std::move(bytes));
}

Tensor broadcast_to(const Tensor& from, const Ints& dims) {
  if (from.dims() == dims) return from;
  Ints strides = strides_of(from.dims());
  for (std::size_t i = 0; i < strides.size(); ++i) {
    if (from.dims()[i] == 1) strides[i] = 0;
  }
  strides.insert(strides.begin(), dims.size() - strides.size(), 0);
  return strided(from, dims, strides);
}

Tensor transposed(const Node& node, const Tensor& x) {
  const Ints old_strides = strides_of(x.dims());
  Ints strides;
  for (const std::int64_t axis : node.ints("perm")) {
    strides.push_back(old_strides[axis]);
  }
  return strided(x, node.output().dims(), strides);
}

Tensor tiled(const Tensor& x, const Ints& repeats, const Ints& result_dims) {
  const Ints old_strides = strides_of(x.dims());
  Ints dims;
  Ints strides;
  for (std::size_t i = 0; i < old_strides.size(); ++i) {
    dims.insert(dims.end(), {repeats[i], x.dims()[i]});
    strides.insert(strides.end(), {0, old_strides[i]});
  }
  return strided(x, dims, strides).reshaped(result_dims);
}

Evaluated sliced(const Node& node, const Tensor& x) {
  const std::optional<std::vector<Span>> spans = spans_of(node);
  if (!spans) return std::nullopt;
  Ints strides = strides_of(x.dims());
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < strides.size(); ++i) {
    offset += strides[i] * (*spans)[i].start;
    strides[i] *= (*spans)[i].step;
  }
  return strided(x, node.output().dims(), strides, offset);
}

/// A stretch of a tensor along one axis.
struct Piece {
  const Tensor* tensor;
  std::int64_t start;
  std::int64_t count;
};

Tensor join_pieces(const std::vector<Piece>& pieces, std::int64_t axis, Term result) {
  const Ints& dims = pieces.front().tensor->dims();
  const std::int64_t rows = element_count(std::span(dims).first(axis)).value_or(0);
  const std::int64_t slice_bytes = strides_of(dims)[axis] * size_of(result.dtype());
  std::vector<std::byte> bytes;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const auto& [tensor, start, count] : pieces) {
      const std::int64_t first = row * tensor->dims()[axis] + start;
      const Bytes part = tensor->bytes().subspan(first * slice_bytes, count * slice_bytes);
      bytes.insert(bytes.end(), part.begin(), part.end());
    }
  }
  return Tensor::from_bytes(result.dtype(), result.dims(), std::move(bytes));
}

Evaluated concatenated(const Node& node, const Tensors& parts) {
  const std::int64_t axis = node.input().axis(node.integer("axis", 0));
  std::vector<Piece> pieces;
  for (const Tensor& part : parts) {
    Ints expected = node.output().dims();
    expected[axis] = part.dims()[axis];
    if (part.dims() != expected) return std::nullopt;
    pieces.push_back({&part, 0, part.dims()[axis]});
  }
  return join_pieces(pieces, axis, node.output());
}

Evaluated gathered(const Node& node, const Tensor& x, const Tensor& indices) {
  const std::int64_t axis = node.input().axis(node.integer("axis", 0));
  const std::int64_t size = x.dims()[axis];
  std::vector<Piece> pieces;
  for (const std::int64_t index : indices.to_ints()) {
    if (index < -size || index >= size) return std::nullopt;
    pieces.push_back({&x, index < 0 ? index + size : index, 1});
  }
  return join_pieces(pieces, axis, node.output());
}

Evaluated moved(const Node& node, const Tensors& in) {
  const Ints& dims = node.output().dims();
  if (node.is({"Transpose"})) return transposed(node, in[0]);
  if (node.is({"Expand"})) return broadcast_to(in[0], dims);
  if (node.is({"Tile"})) return tiled(in[0], in[1].to_ints(), dims);
  if (node.is({"Slice"})) return sliced(node, in[0]);
  if (node.is({"Concat"})) return concatenated(node, in);
  if (node.is({"Gather"})) return gathered(node, in[0], in[1]);
  return std::nullopt;
}

// Arithmetic: in int64 for integers and bools, and in double for floats.

template <class Number>
std::vector<Number> numbers_of(const Tensor& tensor) {
  if constexpr (std::is_integral_v<Number>) {
    return tensor.to_ints();
  } else {
    return tensor.to_doubles();
  }
}

Tensor tensor_like(Term result, const Ints& values) {
  return Tensor::from_ints(result.dtype(), result.dims(), values);
}

Tensor tensor_like(Term result, const std::vector<double>& values) {
  return Tensor::from_doubles(result.dtype(), result.dims(), values);
}

/// Gives nothing where the result is undefined. Unary ops are passed their operand twice.
template <class Number>
using Function = std::optional<Number> (*)(Number, Number);

/// Signed overflow is undefined in C++, and wraps in the runtimes.
template <class Operator, class Number>
std::optional<Number> wrapping(Number a, Number b) {
  using Bits = std::conditional_t<std::is_integral_v<Number>, std::uint64_t, Number>;
  return static_cast<Number>(Operator()(static_cast<Bits>(a), static_cast<Bits>(b)));
}

template <class Operator, class Number>
std::optional<Number> predicate(Number a, Number b) {
  return Operator()(a, b) ? 1 : 0;
}

template <class Number>
std::map<std::string_view, Function<Number>> common_functions() {
  using Result = std::optional<Number>;
  return {
      {"Add", wrapping<std::plus<>>},
      {"Sub", wrapping<std::minus<>>},
      {"Mul", wrapping<std::multiplies<>>},
      {"Equal", predicate<std::equal_to<>>},
      {"Less", predicate<std::less<>>},
      {"LessOrEqual", predicate<std::less_equal<>>},
      {"Greater", predicate<std::greater<>>},
      {"GreaterOrEqual", predicate<std::greater_equal<>>},
      {"Cast", [](Number a, Number) -> Result { return a; }},
      {"Neg", [](Number a, Number) { return wrapping<std::multiplies<>, Number>(a, -1); }},
      {"Abs",
       [](Number a, Number) { return wrapping<std::multiplies<>, Number>(a, a < 0 ? -1 : 1); }},
      {"Min", [](Number a, Number b) -> Result { return a < b || std::isnan(a) ? a : b; }},
      {"Max", [](Number a, Number b) -> Result { return a > b || std::isnan(a) ? a : b; }},
  };
}

bool divides(std::int64_t a, std::int64_t b) {
  return b != 0 && !(b == -1 && a == std::numeric_limits<std::int64_t>::min());
}

Function<std::int64_t> integer_function(std::string_view name) {
  using Int = std::int64_t;
  using Result = std::optional<Int>;
  static const auto kFunctions = [] {
    auto functions = common_functions<Int>();
    functions["And"] = predicate<std::logical_and<>>;
    functions["Or"] = predicate<std::logical_or<>>;
    functions["Xor"] = predicate<std::not_equal_to<>>;
    functions["Not"] = [](Int a, Int) -> Result { return a == 0; };
    functions["Div"] = [](Int a, Int b) { return divides(a, b) ? Result(a / b) : std::nullopt; };
    functions["Mod"] = [](Int a, Int b) -> Result {
      if (!divides(a, b)) return std::nullopt;
      return a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
    };
    return functions;
  }();
  const auto found = kFunctions.find(name);
  return found == kFunctions.end() ? nullptr : found->second;
}

Function<double> real_function(std::string_view name) {
  using Result = std::optional<double>;
  static const auto kFunctions = [] {
    auto functions = common_functions<double>();
    functions["Div"] = wrapping<std::divides<>>;
    functions["Pow"] = [](double a, double b) -> Result { return std::pow(a, b); };
    functions["Reciprocal"] = [](double a, double) -> Result { return 1 / a; };
    functions["Sqrt"] = [](double a, double) -> Result { return std::sqrt(a); };
    functions["Floor"] = [](double a, double) -> Result { return std::floor(a); };
    functions["Ceil"] = [](double a, double) -> Result { return std::ceil(a); };
    functions["Round"] = [](double a, double) -> Result { return std::nearbyint(a); };
    functions["Exp"] = [](double a, double) -> Result { return std::exp(a); };
    functions["Log"] = [](double a, double) -> Result { return std::log(a); };
    functions["Sin"] = [](double a, double) -> Result { return std::sin(a); };
    functions["Cos"] = [](double a, double) -> Result { return std::cos(a); };
    return functions;
  }();
  const auto found = kFunctions.find(name);
  return found == kFunctions.end() ? nullptr : found->second;
}

template <class Number>
Evaluated mapped(Function<Number> function, const Tensors& in, Term result) {
  if (!function || in.size() > 2) return std::nullopt;
  std::vector<Number> values = numbers_of<Number>(broadcast_to(in.front(), result.dims()));
  const std::vector<Number> others = numbers_of<Number>(broadcast_to(in.back(), result.dims()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Number> value = function(values[i], others[i]);
    if (!value) return std::nullopt;
    values[i] = *value;
  }
  return tensor_like(result, values);
}

template <class Number>
Tensor chosen(const Tensors& in, Term result) {
  const Ints conditions = broadcast_to(in[0], result.dims()).to_ints();
  std::vector<Number> values = numbers_of<Number>(broadcast_to(in[1], result.dims()));
  const std::vector<Number> others = numbers_of<Number>(broadcast_to(in[2], result.dims()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (conditions[i] == 0) values[i] = others[i];
  }
  return tensor_like(result, values);
}

/// Its size is known only if the bounds are small whole numbers.
Tensor ranged(const Tensors& in, Term result) {
  const std::int64_t start = in[0].to_ints().at(0);
  const std::int64_t step = in[2].to_ints().at(0);
  Ints values(result.size(0));
  for (std::int64_t i = 0; i < result.size(0); ++i) {
    values[i] = start + i * step;
  }
  return tensor_like(result, values);
}

Tensor filled(const Node& node) {
  const Attribute fill = node.operation().attr("value");
  if (is_float(node.output().dtype()))
    return tensor_like(node.output(), std::vector{fill.as_double()});
  return tensor_like(node.output(), Ints{fill.as_int()});
}

/// Integers, reduced to one.
Evaluated reduced(Function<std::int64_t> function, const Tensor& x, Term result) {
  if (is_float(x.dtype()) || x.size() == 0 || element_count(result.dims()) != 1)
    return std::nullopt;
  const Ints values = x.to_ints();
  std::int64_t total = values[0];
  for (const std::int64_t value : std::span(values).subspan(1)) {
    total = function(total, value).value_or(0);
  }
  return tensor_like(result, Ints{total});
}

Evaluated computed(const Node& node, const Tensors& in) {
  const Term result = node.output();
  if (node.is({"Range"})) return ranged(in, result);
  if (node.is({"ConstantOfShape"})) return filled(node);
  if (node.is({"ReduceProd"})) return reduced(integer_function("Mul"), in[0], result);
  if (node.is({"ReduceSum"})) return reduced(integer_function("Add"), in[0], result);
  if (node.is({"ReduceMax"})) return reduced(integer_function("Max"), in[0], result);
  if (node.is({"ReduceMin"})) return reduced(integer_function("Min"), in[0], result);
  if (node.is({"Where"})) {
    return is_float(result.dtype()) ? chosen<double>(in, result) : chosen<std::int64_t>(in, result);
  }
  if (in[0].dtype() == DType::U64) return std::nullopt;
  if (is_float(in[0].dtype())) return mapped(real_function(node.name()), in, result);
  if (node.integer("fmod", 0) != 0) return std::nullopt;
  return mapped(integer_function(node.name()), in, result);
}

}  // namespace

std::optional<Tensor> evaluate(const Node& node) {
  const Term result = node.output();
  if (node.operation().num_results() != 1 || !result.has_rank()) return std::nullopt;
  Tensors inputs;
  std::size_t input_bytes = 0;
  for (const Term input : node.inputs()) {
    const std::optional<Tensor> tensor = input.constant();
    if (!tensor) return std::nullopt;
    input_bytes += inputs.emplace_back(*tensor).byte_size();
  }
  const std::optional<std::int64_t> count = element_count(result.dims());
  if (inputs.empty() || !count) return std::nullopt;
  if (*count == 0) return Tensor::from_bytes(result.dtype(), result.dims(), {});
  if (node.is({"Reshape", "Squeeze", "Unsqueeze", "Flatten"})) {
    return inputs[0].reshaped(result.dims());
  }
  if (*count * size_of(result.dtype()) > input_bytes + kFreeBytes) return std::nullopt;
  const std::int64_t work = node.name().starts_with("Reduce") ? inputs[0].size() : *count;
  if (work > kFreeElements && !node.graph().affords_folding(work)) return std::nullopt;
  if (Evaluated tensor = moved(node, inputs)) return tensor;
  return *count <= limits::kConstantElements ? computed(node, inputs) : std::nullopt;
}

}  // namespace pirkit::onnx
