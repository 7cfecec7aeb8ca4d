// Casts, scales, reductions, and tensors that are made from numbers.

#include "decompose/math/arithmetic.h"

#include <ranges>

#include "decompose/families.h"
#include "decompose/math/extremes.h"
#include "decompose/math/random.h"
#include "decompose/math/scans.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/torch/forms.h"

namespace pirkit::torch {
namespace {

Code cast_number(const Code& number, DType from, DType to) {
  if (to == DType::Bool) return number + " != 0";
  return from == DType::Bool ? call("int", {number}) : number;
}

void write_cast(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  const DType dtype = op.dtype("dtype");
  if (x.dtype() == dtype) return t.give_same(op, x);
  if (t.is_held_as_sizes(x) && (dtype == DType::Bool || size_of(dtype) >= 4)) {
    std::vector<Code> numbers = *t.held_numbers(x);
    for (Code& number : numbers) {
      number = cast_number(number, x.dtype(), dtype);
    }
    return t.give_numbers(op, numbers);
  }
  const std::map<DType, std::string_view> methods = {
      {DType::Bool, ".bool()"}, {DType::I32, ".int()"}, {DType::I64, ".long()"}};
  t.give(op, t.tensor(x) + (methods.contains(dtype) ? Code(methods.at(dtype))
                                                    : call(".to", {t.dtype(dtype)})));
}

void write_scale(Translator& t, const OpView& op) {
  const Expr factor = op.scalar("scale", op["x"].dtype());
  const Expr bias = op.scalar("bias", op["x"].dtype());
  const auto times = [&](Expr y) {
    return factor.real() == 1 ? y : apply("multiply", {y, factor});
  };
  const auto plus = [&](Expr y) {
    if (bias.real() == 0) return y;
    const bool is_negative = bias.real() < 0 && bias.real() > -kEnd;
    return is_negative ? apply("subtract", {y, -bias}) : apply("add", {y, bias});
  };
  t.give_same(op, op.flag("bias_after_scale") ? plus(times(op["x"])) : times(plus(op["x"])));
}

void write_power(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  t.give(op, strformat("{} ** {}", t.tensor(x), t.number(op.scalar("y", x.dtype()))));
}

/// PyTorch computes `2 / x` as a product with the reciprocal, which may round differently. So a
/// number is divided with `torch.div`.
void write_quotient(Translator& t, const OpView& op) {
  const DType dtype = common_dtype({op["x"], op["y"]});
  const Expr x = cast(op["x"], dtype);
  const Expr y = cast(op["y"], dtype);
  if (!is_float(dtype)) {
    const Code divisor = can_be_number(t, op, y) ? t.number(y) : t.tensor(y);
    t.give(op, call(t.tensor(x) + ".div", {divisor, "rounding_mode=\"trunc\""}));
  } else if (can_be_number(t, op, x)) {
    t.give(op, call("torch.div", {t.number(x), t.tensor(y)}));
  } else {
    t.give(op,
           strformat("{} / {}", t.tensor(x), can_be_number(t, op, y) ? t.number(y) : t.tensor(y)));
  }
}

void write_extreme_of_two(Translator& t, const OpView& op) {
  const DType dtype = common_dtype({op["x"], op["y"]});
  const Expr x = cast(op["x"], dtype);
  const Expr y = cast(op["y"], dtype);
  for (const auto& [tensor, bound] : {std::pair{x, y}, {y, x}}) {
    if (dtype == DType::Bool || !can_be_number(t, op, bound)) continue;
    const Code argument = keyword(op.is("maximum") ? "min" : "max", t.number(bound));
    return t.give(op, call(t.tensor(tensor) + ".clamp", {argument}));
  }
  t.give(op,
         call(op.is("maximum") ? "torch.maximum" : "torch.minimum", {t.tensor(x), t.tensor(y)}));
}

void write_clip(Translator& t, const OpView& op) {
  std::vector<Code> bounds;
  for (const std::string_view name : {"min", "max"}) {
    const Expr bound = clip_bound(op, name);
    if (!bound.exists()) continue;
    if (!bound.real()) refuse("a bound is computed at run time");
    // Paddle omits a bound by giving the largest float32, which a float16 does not hold.
    const double outward = name == "max" ? *bound.real() : -*bound.real();
    if (outward != largest_finite(DType::F32)) bounds.push_back(keyword(name, t.number(bound)));
  }
  if (bounds.empty()) return t.give_same(op, op["x"]);
  t.give(op, call(t.tensor(op["x"]) + ".clamp", bounds));
}

// Reductions.

Ints reduced_axes_of(const OpView& op) {
  const bool reduces_all = op.has("reduce_all") && op.flag("reduce_all");
  return axes_or_all(op["x"], reduces_all ? Ints{} : op.ints("axis"));
}

/// PyTorch sums and multiplies all integers as int64.
Code kept_dtype(DType dtype) {
  return is_float(dtype) ? Code() : keyword("dtype", dtype_literal(dtype), "torch.int64");
}

void write_reduction(Translator& t, const OpView& op) {
  const DType dtype = op.result_type().dtype();
  const Expr x = cast(op["x"], dtype);
  const Ints axes = reduced_axes_of(op);
  if (axes.empty()) return t.give_same(op, x);
  if (op.is("mean") && !is_float(dtype)) {
    const Expr sum = reduce_sum(to_index(x), axes, op.flag("keepdim"));
    return t.give_same(op, cast(dtype == DType::Bool ? sum : sum / size_of_axes(x, axes), dtype));
  }
  const Code keepdim = keyword("keepdim", op.flag("keepdim"));
  if (op.is("logsumexp"))
    return t.give(op, call("logsumexp", {t.tensor(x), one_or_tuple(axes), keepdim}));
  const std::string_view prefix = op.is("max") || op.is("min") ? "a" : "";
  const Code method = strformat("{}.{}{}", t.tensor(x), prefix, op.operation().short_name());
  t.give(op, call(method, {one_or_tuple(axes), keepdim, op.is("sum") ? kept_dtype(dtype) : ""}));
}

void write_product(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  const Ints axes = reduced_axes_of(op);
  if (axes.empty()) return t.give_same(op, x);
  if (t.is_held_as_sizes(x) && !t.held_numbers(x)->empty())
    return t.give_numbers(op, {join(*t.held_numbers(x), " * ")});
  Code code = t.tensor(x);
  for (const std::int64_t axis : std::views::reverse(axes)) {
    code += call(".prod", {std::to_string(axis), keyword("keepdim", op.flag("keepdim")),
                           kept_dtype(x.dtype())});
  }
  t.give(op, code);
}

void write_arg_extreme(Translator& t, const OpView& op) {
  const bool is_flat = op.flag("flatten") || op["x"].rank() == 0;
  const Expr x = is_flat ? flatten(op["x"]) : op["x"];
  const std::int64_t axis = is_flat ? 0 : x.axis(op.integer("axis"));
  const std::string_view search = op.operation().short_name();
  const Code scores = t.tensor(x.dtype() == DType::Bool ? cast(x, DType::U8) : x);
  const Code keepdim = keyword("keepdim", op.flag("keepdims") && !is_flat);
  Code code = has_no_lone_nan(x, axis)
                  ? call(strformat("{}.{}", scores, search), {std::to_string(axis), keepdim})
                  : call(search, {scores, std::to_string(axis), keepdim});
  if (is_flat && op.result_type().rank() > 0)
    code += call(".reshape", literals_of(op.result_type().dims()));
  t.give(op, op.result_type().dtype() == DType::I32 ? code + ".int()" : code);
}

void write_cumsum(Translator& t, const OpView& op) {
  const Expr x = op.flag("flatten") ? flatten(op["x"]) : op["x"];
  if (x.rank() == 0) return t.give_same(op, x);
  const std::int64_t axis = x.axis(op.integer("axis"));
  if (!op.flag("reverse") && !op.flag("exclusive"))
    return t.give(op, call(t.tensor(x) + ".cumsum", {std::to_string(axis), kept_dtype(x.dtype())}));
  const Ints flipped = op.flag("reverse") ? Ints{axis} : Ints{};
  Expr terms = flip(x, flipped);
  if (op.flag("exclusive")) terms = narrow(prepend(terms, axis, 0), axis, 0, -1);
  t.give_same(op, unless_single(op, x, flip(cumsum(terms, axis), flipped)));
}

void write_top_k(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  if (x.rank() == 0) {
    t.give_same(op, x);
    return t.bind(*op.operation().result(1), Binding::numbers({"0"}));
  }
  t.give_each(op, 2,
              call("top_k", {t.tensor(x), t.number(op["k"]), std::to_string(op.integer("axis")),
                             keyword("largest", op.flag("largest"), true)}));
}

void write_unique(Translator& t, const OpView& op) {
  const Ints axes = op.ints("axis");
  const Expr x = axes.empty() ? flatten(op["x"]) : at_least_1d(op["x"]);
  t.give_each(op, 4,
              call("unique", {t.tensor(x), std::to_string(axes.empty() ? 0 : x.axis(axes[0])),
                              dtype_literal(op.dtype("dtype")),
                              keyword("in_order", op.flag("is_sorted"), true)}));
}

// Creation.

/// Whether `number` is a constant of 0 or more, or is a size of a tensor.
bool is_never_negative(Expr number) {
  if (number.real()) return *number.real() >= 0;
  const std::optional<OpView> step = producer(number, {"cast", "flatten", "gather", "pirkit.take",
                                                       "reshape", "slice", "squeeze", "unsqueeze"});
  return step ? is_never_negative(step->input())
              : producer(number, {"shape", "shape64"}).has_value();
}

void write_full(Translator& t, const OpView& op) {
  const DType dtype = op.dtype("dtype");
  const Expr value = op.scalar("value", dtype);
  const Code sizes = sizes_code(t, op, "shape");
  t.give(op, t.held_numbers(value) ? t.new_tensor("new_full", {sizes, t.number(value)}, dtype)
                                   : call(t.tensor(value) + ".expand", {sizes}));
}

void write_full_like(Translator& t, const OpView& op) {
  const DType dtype = op.result_type().dtype();
  const Expr value = op.scalar("value", dtype);
  if (!t.held_numbers(value)) return t.give_same(op, expand(value, sizes_of(op["x"])));
  t.give(op, call("torch.full_like", {t.tensor(op["x"]), t.number(value),
                                      keyword("dtype", t.dtype(dtype), t.dtype(op["x"].dtype()))}));
}

/// PyTorch counts the elements in float64, and fails if the end lies before the start, where Paddle
/// gives an empty tensor.
void write_arange(Translator& t, const OpView& op) {
  const DType dtype = op.dtype("dtype");
  const DType working = is_float(dtype) && size_of(dtype) < 4 ? DType::F32 : dtype;
  const Expr start = op.scalar("start", working);
  const Expr end = op.scalar("end", working);
  const Expr step = op.scalar("step", working);
  if (start.real() == 0 && step.real() == 1 && t.held_numbers(end)) {
    const Code count = is_never_negative(end) ? t.number(end) : call("max", {t.number(end), "0"});
    return t.give(op, t.create("torch.arange", {count}, dtype));
  }
  if (is_integer(dtype) && step.integer()) {
    const Expr stop = step.integer() > 0 ? maximum(start, end) : minimum(start, end);
    return t.give(
        op, t.create("torch.arange", {t.number(start), t.number(stop), t.number(step)}, dtype));
  }
  const Expr count = is_integer(dtype) ? -floor_div(start - end, step) : ceil((end - start) / step);
  const Expr steps = op.builder().range(0, maximum(to_index(count), 0));
  t.give_same(op, cast(cast(steps, working) * step + start, dtype));
}

/// The numbers follow Paddle's distribution, but no seed gives Paddle's.
void write_random(Translator& t, const OpView& op) {
  if (!is_standard_draw(op)) refuse("its numbers have to be scaled");
  t.give(op, t.create(op.is("uniform") ? "torch.rand" : "torch.randn", {sizes_code(t, op, "shape")},
                      op.dtype("dtype")));
}

void write_complex_parts(Translator& t, const OpView& op) {
  t.give(op, t.tensor(op["z"]) + ".real");
  t.give(*op.operation().result(1), t.tensor(op["z"]) + ".imag");
}

void write_dft(Translator& t, const OpView& op) {
  const Code signal = call("torch.complex", {t.tensor(op["real"]), t.tensor(op["imag"])});
  const Code spectrum =
      t.let(Variable::Kind::Tensor,
            call("torch.fft.fft", {signal, keyword("dim", std::to_string(op.integer("axis")))}));
  t.give(op, spectrum + ".real");
  t.give(*op.operation().result(1), spectrum + ".imag");
}

}  // namespace

HookTable<Form> arithmetic_forms() {
  return {
      {"cast", write_cast},
      {"scale", write_scale},
      {"power", write_power},
      {"quotient", write_quotient},
      {"extreme_of_two", write_extreme_of_two},
      {"clip", write_clip},
      {"reduction", write_reduction},
      {"product", write_product},
      {"arg_extreme", write_arg_extreme},
      {"cumsum", write_cumsum},
      {"top_k", write_top_k},
      {"unique", write_unique},
      {"full", write_full},
      {"full_like", write_full_like},
      {"arange", write_arange},
      {"random", write_random},
      {"complex_parts", write_complex_parts},
      {"dft", write_dft},
  };
}

}  // namespace pirkit::torch
