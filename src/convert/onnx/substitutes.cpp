#include "convert/onnx/substitutes.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "convert/onnx/special_functions.h"
#include "convert/onnx/vocabulary.h"

namespace pirkit::onnx {
namespace {

/// The node that was asked for.
class Call {
 public:
  Call(ListRef<Input> inputs, ListRef<Setting> attributes)
      : graph_(graph_of(inputs)), inputs_(inputs), attributes_(attributes) {}

  std::size_t size() const { return inputs_.size(); }
  bool has(std::size_t index) const { return index < size() && inputs_[index].exists(); }

  /// A literal gets the dtype of the first term.
  Term operator[](std::size_t index) const {
    if (!has(index)) return {};
    if (inputs_[index].term()) return *inputs_[index].term();
    const auto first = std::ranges::find_if(inputs_, [](const Input& each) { return each.term(); });
    return graph_.constant(inputs_[index], first->term()->dtype());
  }

  Attribute attribute(std::string_view name, const Literal& fallback) const {
    const auto found = std::ranges::find(attributes_, name, &Setting::name);
    return (found == attributes_.end() ? fallback : found->value)
        .to_attribute(graph_.program().context());
  }
  double real(std::string_view name, double fallback) const {
    return attribute(name, fallback).as_double();
  }
  /// The axes of the first operand from `axis` on.
  Ints trailing_axes() const {
    return axes_between((*this)[0].axis(attribute("axis", -1).as_int()), (*this)[0].rank());
  }

 private:
  Graph& graph_;
  ListRef<Input> inputs_;
  ListRef<Setting> attributes_;
};

using Substitute = Term (*)(const Call&);

// Orders and sums.

Term folded(const Call& call, FunctionRef<Term(Term, Term)> combine) {
  Term total = call[0];
  for (std::size_t i = 1; i < call.size(); ++i) {
    total = combine(total, call[i]);
  }
  return total;
}

Term clip_by_extremes(const Call& call) {
  const Term raised = call.has(1) ? maximum(call[0], call[1]) : call[0];
  return call.has(2) ? minimum(raised, call[2]) : raised;
}

Term integer_power(const Call& call) {
  return cast(apply("Round", pow(cast(call[0], DType::F64), call[1])), call[0].dtype());
}

// Float64 trigonometry.

Term arctangent(const Call& call) {
  // The float32 result, corrected by the tangent of its error.
  const Term x = clip(call[0], -1e30, 1e30);
  const Term rough = cast(apply("Atan", cast(x, DType::F32)), DType::F64);
  const Term sine = apply("Sin", rough);
  const Term cosine = apply("Cos", rough);
  return rough + (x * cosine - sine) / (cosine + x * sine);
}

Term other_leg(Term x) {
  return sqrt((1 - x) * (1 + x));
}

Term area_sine(const Call& call) {
  const Term size = abs(call[0]);
  const Term inverse = 1 / size;
  return apply("Sign", call[0]) * log1p(size + size / (inverse + sqrt(inverse * inverse + 1)));
}

// Activations.

Term below_zero(Term x, Term negative_part) {
  return where(x < 0, negative_part, x);
}

Term gelu(const Call& call) {
  // ONNX Runtime recognises both of these forms, and fuses them again.
  const Term x = call[0];
  if (call.attribute("approximate", "none").as_string() == "none") {
    return x * (apply("Erf", x / std::numbers::sqrt2) + 1) * 0.5;
  }
  const double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return (x * 0.5) * (apply("Tanh", (x + pow(x, 3) * 0.044715) * root_of_two_over_pi) + 1);
}

Term hard_sigmoid(const Call& call) {
  return clip(call[0] * call.real("alpha", 0.2) + call.real("beta", 0.5), 0, 1);
}

Term hard_swish(const Call& call) {
  return call[0] * apply("HardSigmoid", call[0], {{"alpha", 1.0 / 6}, {"beta", 0.5}});
}

Term selu(const Call& call) {
  return apply("Elu", call[0], {{"alpha", call.real("alpha", 1)}}) * call.real("gamma", 1);
}

Term celu(const Call& call) {
  const double alpha = call.real("alpha", 1);
  return below_zero(call[0], (exp(call[0] / alpha) - 1) * alpha);
}

// Normalisations.

Term by_root_mean_square(Term x, const Ints& axes, const Call& call) {
  // In 16 bits the squares would overflow and epsilon would vanish.
  const Term wide = size_of(x.dtype()) < 4 ? cast(x, DType::F32) : x;
  const Term squares = reduce_mean(pow(wide, 2), axes, true);
  return cast(wide / sqrt(squares + call.real("epsilon", 1e-5)), x.dtype());
}

Term standardized(Term x, const Ints& axes, const Call& call) {
  return by_root_mean_square(x - reduce_mean(x, axes, true), axes, call);
}

Term layer_normalization(const Call& call) {
  const Term scaled = standardized(call[0], call.trailing_axes(), call) * call[1];
  return call.has(2) ? scaled + call[2] : scaled;
}

Term rms_normalization(const Call& call) {
  return by_root_mean_square(call[0], call.trailing_axes(), call) * call[1];
}

Term scaled_by_channel(Term x, const Call& call) {
  return x * along_axis(call[1], 1, x.rank()) + along_axis(call[2], 1, x.rank());
}

Term instance_normalization(const Call& call) {
  return scaled_by_channel(standardized(call[0], axes_between(2, call[0].rank()), call), call);
}

Term group_normalization(const Call& call) {
  const Term x = call[0];
  Graph& g = x.graph();
  const std::int64_t groups = call.attribute("num_groups", 1).as_int();
  const Term grouped = g.op(
      "InstanceNormalization",
      {reshape(x, {0, groups, -1}), g.full({groups}, 1, x.dtype()), g.full({groups}, 0, x.dtype())},
      {{"epsilon", call.real("epsilon", 1e-5)}});
  return scaled_by_channel(reshape(grouped, shape_of(x)), call);
}

const std::map<std::string_view, Substitute>& substitutes() {
  using C = const Call&;
  static const std::map<std::string_view, Substitute> kTable = {
      {"Acos", [](C c) { return atan2(other_leg(c[0]), c[0]); }},
      {"Acosh", [](C c) { return log1p(c[0] - 1 + sqrt(c[0] - 1) * sqrt(c[0] + 1)); }},
      {"Asin", [](C c) { return apply("Atan", c[0] / other_leg(c[0])); }},
      {"Asinh", area_sine},
      {"Atan", arctangent},
      {"Atanh", [](C c) { return (log1p(c[0]) - log1p(-c[0])) * 0.5; }},
      {"BitwiseNot", [](C c) { return -1 - c[0]; }},
      {"Celu", celu},
      {"Clip", clip_by_extremes},
      {"Cosh", [](C c) { return (exp(c[0]) + exp(-c[0])) * 0.5; }},
      {"Elu", [](C c) { return below_zero(c[0], (exp(c[0]) - 1) * c.real("alpha", 1)); }},
      {"Erf", [](C c) { return erf_float64(c[0]); }},
      {"Gelu", gelu},
      {"GlobalAveragePool",
       [](C c) { return reduce_mean(c[0], axes_between(2, c[0].rank()), true); }},
      {"GlobalMaxPool", [](C c) { return reduce_max(c[0], axes_between(2, c[0].rank()), true); }},
      {"GreaterOrEqual", [](C c) { return c[0] > c[1] || c[0] == c[1]; }},
      {"GroupNormalization", group_normalization},
      {"HardSigmoid", hard_sigmoid},
      {"HardSwish", hard_swish},
      {"InstanceNormalization", instance_normalization},
      {"LayerNormalization", layer_normalization},
      {"LeakyRelu", [](C c) { return below_zero(c[0], c[0] * c.real("alpha", 0.01)); }},
      {"LessOrEqual", [](C c) { return c[0] < c[1] || c[0] == c[1]; }},
      {"Max", [](C c) { return folded(c, [](Term a, Term b) { return where(a > b, a, b); }); }},
      {"Min", [](C c) { return folded(c, [](Term a, Term b) { return where(a < b, a, b); }); }},
      {"Mish", [](C c) { return c[0] * apply("Tanh", apply("Softplus", c[0])); }},
      {"PRelu", [](C c) { return below_zero(c[0], c[0] * c[1]); }},
      {"Pow", integer_power},
      {"RMSNormalization", rms_normalization},
      {"Relu", [](C c) { return maximum(c[0], 0); }},
      {"Selu", selu},
      {"Sinh", [](C c) { return (expm1(c[0]) - expm1(-c[0])) * 0.5; }},
      {"Softplus", [](C c) { return maximum(c[0], 0) + log1p(exp(-abs(c[0]))); }},
      {"Softsign", [](C c) { return c[0] / (abs(c[0]) + 1); }},
      {"Sum", [](C c) { return folded(c, [](Term a, Term b) { return a + b; }); }},
      {"Tan", [](C c) { return apply("Sin", c[0]) / apply("Cos", c[0]); }},
  };
  return kTable;
}

bool is_one_of(std::string_view name, ListRef<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// ONNX has these for floats alone.
Term on_integers(std::string_view name, Term x) {
  if (is_one_of(name, {"Ceil", "Floor", "Round"})) return x;
  if (is_one_of(name, {"IsInf", "IsNaN"})) return x.graph().full(shape_of(x), false, DType::Bool);
  const bool gives_floats = is_one_of(
      name, {"Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cos", "Cosh", "Erf", "Exp", "Log",
             "Reciprocal", "Sigmoid", "Sin", "Sinh", "Sqrt", "Tan", "Tanh"});
  return gives_floats ? apply(name, as_real(x)) : Term();
}

}  // namespace

Term substitute(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes) {
  const auto is_term = [](const Input& input) { return input.term() && input.exists(); };
  if (std::ranges::none_of(inputs, is_term) || !inputs.front().exists()) return {};
  const Call call(inputs, attributes);
  const DType dtype = call[0].dtype();
  // Substitutes are written in each other, which ends only for dtypes that have the plainest ops.
  if (call[0].is_sequence() || dtype == DType::U64 || (is_float(dtype) && size_of(dtype) == 1))
    return {};
  if (dtype == DType::Bool || is_integer(dtype)) {
    if (const Term result = on_integers(name, call[0]); result.exists()) return result;
  } else if (!is_float(dtype)) {
    return {};
  }
  const auto found = substitutes().find(name);
  return found == substitutes().end() ? Term() : found->second(call);
}

}  // namespace pirkit::onnx
