#include <algorithm>
#include <array>

#include "convert/onnx/hooks/extremes.h"
#include "convert/onnx/hooks/windows.h"

namespace pirkit::onnx {
namespace {

/// Where the windows lie on one axis, before they are cut to the image.
struct Spans {
  Term starts;
  Term ends;
  Term longest;
};

// Windows of one size.

/// Paddle's division rounds towards zero, so a kernel that is a little too large has one window.
Term window_count(const Window& window, Term image, std::int64_t i, bool ceil_mode) {
  const Term padded =
      dim(image, 2 + i) + (window.padding_before(image, i) + window.padding_after(image, i));
  const std::int64_t stride = window.strides[i];
  return (padded - (window.kernel[i] - (ceil_mode ? stride - 1 : 0))) / stride + 1;
}

/// How far the last window reaches past the image.
Term overhang(const Window& window, Term image, std::int64_t i, bool ceil_mode) {
  const Term last = (window_count(window, image, i, ceil_mode) - 1) * window.strides[i];
  return maximum(last + window.kernel[i] - window.padding_before(image, i) - dim(image, 2 + i), 0);
}

/// The same windows without `ceil_mode`, whose meaning differs between Paddle, ONNX's releases and
/// the runtimes. Nothing if ONNX's pools cannot take them, as when one may lie wholly in padding.
std::optional<Window> native_window(Window window, Term image, bool ceil_mode) {
  if (window.pads_at_run_time)
    return window.leaves_no_gaps() ? std::optional(window) : std::nullopt;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const std::int64_t most = window.after[i] + (ceil_mode ? window.strides[i] - 1 : 0);
    const std::int64_t needed = overhang(window, image, i, ceil_mode).integer().value_or(most);
    window.after[i] = std::max(window.after[i], needed);
    if (std::max(window.before[i], window.after[i]) >= window.kernel[i]) return std::nullopt;
  }
  return window;
}

Term pool_after_padding(std::string_view name, Term image, const Window& window, bool ceil_mode,
                        double fill) {
  Terms before;
  Terms after;
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    before.push_back(window.padding_before(image, i));
    after.push_back(overhang(window, image, i, ceil_mode));
  }
  return apply(name, pad_image(image, before, after, fill),
               {{"kernel_shape", window.kernel}, {"strides", window.strides}});
}

Term max_pool(Term image, const Window& window, bool ceil_mode) {
  const std::optional<Window> native = native_window(window, image, ceil_mode);
  if (native) return apply("MaxPool", image, native->attributes());
  return pool_after_padding("MaxPool", image, window, ceil_mode,
                            std::numeric_limits<float>::lowest());
}

Term window_sums(Term image, const Window& window, bool ceil_mode) {
  return pool_after_padding("AveragePool", image, window, ceil_mode, 0) *
         element_count(window.kernel).value();
}

Term average_pool(Term image, const Window& window, bool ceil_mode, bool counts_padding) {
  const bool is_padded = window.pads_at_run_time || window.before != Ints(window.rank(), 0);
  counts_padding = counts_padding && is_padded;
  const std::optional<Window> native = native_window(window, image, ceil_mode);
  // Paddle counts as much padding after the image as there is before it, and no more.
  if (native &&
      (!counts_padding || (!native->pads_at_run_time &&
                           std::ranges::equal(native->after, native->before, std::less_equal())))) {
    std::vector<Setting> attributes = native->attributes();
    attributes.push_back({"count_include_pad", counts_padding});
    return apply("AveragePool", image, attributes);
  }
  Graph& g = image.graph();
  Term counts = g.constant(1, DType::I64);
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const Term before = window.padding_before(image, i);
    const Term margin = counts_padding ? before : g.constant(0, DType::I64);
    const Term starts =
        g.range(0, window_count(window, image, i, ceil_mode)) * window.strides[i] - before;
    const Term ends = minimum(starts + window.kernel[i], dim(image, 2 + i) + margin);
    counts = counts * along_axis(ends - maximum(starts, -margin), 2 + i, image.rank());
  }
  return window_sums(image, window, ceil_mode) / cast(counts, image.dtype());
}

// Adaptive windows, one axis at a time.

Spans spans_between(Term starts, Term ends) {
  return {starts, ends, reduce_max(ends - starts, {0})};
}

Spans adaptive_spans(Term size, Term count) {
  const Term numbers = size.graph().range(0, count);
  return spans_between(numbers * size / count, ceil_div((numbers + 1) * size, count));
}

/// Windows at steps that are not whole, from an offset that `shift` in [0, 1) picks. With a
/// `kernel` of 0 they tile the axis.
Spans fractional_spans(Term size, std::int64_t count, std::int64_t kernel, Term shift) {
  const auto real = [](Term number) { return cast(number, DType::F32); };
  const Term step = real(size - kernel) / std::max<std::int64_t>(kernel > 0 ? count - 1 : count, 1);
  if (kernel == 0) {
    const Term whole = size / count;
    shift =
        shift * minimum(real(whole + 2) / step - 1, real(size + 1 - whole) / step - (count - 1));
  }
  const Term numbers = real(size.graph().range(0, count + 1));
  const Term borders = cast((numbers + shift) * step, DType::I64) - cast(shift * step, DType::I64);
  const Term starts = narrow(borders, 0, 0, -1);
  const Term ends = kernel > 0 ? starts + kernel : narrow(borders, 0, 1, kEnd);
  return spans_between(starts, minimum(ends, size));
}

/// For each window, positions from its start on. Some lie past its end.
Term positions_in(const Spans& spans) {
  return unsqueeze(spans.starts, {1}) + spans.starts.graph().range(0, spans.longest);
}

/// Turns `axis` into two: the windows, and their elements. A short window repeats its last.
Term gather_windows(Term x, std::int64_t axis, const Spans& spans) {
  return gather(x, minimum(positions_in(spans), unsqueeze(spans.ends - 1, {1})), axis);
}

Term average_windows(Term x, std::int64_t axis, const Spans& spans) {
  const Term is_inside = positions_in(spans) < unsqueeze(spans.ends, {1});
  const Term mask = unsqueeze(is_inside, axes_between(2, x.rank() - axis + 1));
  const Term sums = reduce_sum(where(mask, gather_windows(x, axis, spans), 0), {axis + 1});
  return sums / along_axis(cast(spans.ends - spans.starts, x.dtype()), axis, x.rank());
}

/// The size that is asked for on each spatial axis. A constant -1 keeps the image's.
Terms adaptive_sizes(const SourceOp& op, Term image) {
  Terms sizes;
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Term size = gather(op.int_list("kernel_size"), axis - 2);
    if (size.integer() == 0) fail_invalid("an adaptive pool cannot give the size 0");
    sizes.push_back(size.integer().value_or(0) < 0 ? dim(image, axis) : size);
  }
  return sizes;
}

Term global_pool(Term image, bool is_max) {
  return apply(is_max ? "GlobalMaxPool" : "GlobalAveragePool", image);
}

Term adaptive_pool(Term image, const Terms& sizes, bool is_max) {
  Graph& g = image.graph();
  const Term wanted = g.ints(sizes);
  const Ints ones(sizes.size(), 1);
  if (wanted.ints() == ones) return global_pool(image, is_max);
  if ((shape_of(image, 2) % wanted).ints() == Ints(sizes.size(), 0) &&
      image.dtype() != DType::F64) {
    const Ints kernel = (shape_of(image, 2) / wanted).ints().value();
    if (kernel == ones) return image;
    return apply(is_max ? "MaxPool" : "AveragePool", image,
                 {{"kernel_shape", kernel}, {"strides", kernel}});
  }
  Term pooled = image;
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Spans spans = adaptive_spans(dim(image, axis), sizes[axis - 2]);
    if (sizes[axis - 2].integer() == 1) {
      pooled = reduce(is_max ? "ReduceMax" : "ReduceMean", pooled, {axis}, true);
    } else if (is_max) {
      pooled = reduce_max(gather_windows(pooled, axis, spans), {axis + 1});
    } else {
      pooled = average_windows(pooled, axis, spans);
    }
  }
  return pooled;
}

Term pool(const SourceOp& op, Term image, bool is_max) {
  if (image.rank() < 3) fail_invalid("the input has no spatial axis");
  if (op.flag("global_pooling")) return global_pool(image, is_max);
  if (op.flag("adaptive")) return adaptive_pool(image, adaptive_sizes(op, image), is_max);
  const Window window(op, image, op.ints("kernel_size"));
  if (is_max) return max_pool(image, window, op.flag("ceil_mode"));
  return average_pool(image, window, op.flag("ceil_mode"), !op.flag("exclusive"));
}

Results lower_pool(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const std::string& kind = op.text("pooling_type");
  if (kind != "max" && kind != "avg") fail_invalid("pooling_type must be max or avg");
  return {layout.to_paddle(pool(op, layout.to_onnx(op["x"]), kind == "max"))};
}

Results lower_power_pool(Graph& /*g*/, const SourceOp& op) {
  if (op.flag("global_pooling") || op.flag("adaptive"))
    refuse("its windows are not of a fixed size");
  const ImageLayout layout(op.text("data_format"));
  const Term image = layout.to_onnx(op["x"]);
  const Window window(op, image, op.ints("kernel_size"));
  const double power = op.real("norm_type");
  // Paddle takes the largest element, and not the largest magnitude.
  if (power == kInfinity) return {layout.to_paddle(max_pool(image, window, op.flag("ceil_mode")))};
  return {layout.to_paddle(
      pow(window_sums(pow(image, power), window, op.flag("ceil_mode")), 1 / power))};
}

// Pools that tell where in its plane each maximum was.

Term plane_size(Term image) {
  return reduce("ReduceProd", shape_of(image, 2), {0});
}

Results max_with_index(Term image, FunctionRef<Spans(std::int64_t axis)> spans_on) {
  Graph& g = image.graph();
  Term values = image;
  Term places = expand(reshape(g.range(0, plane_size(image)), shape_of(image, 2)), shape_of(image));
  // The last axis goes first, so that of equal values the first in memory wins.
  for (std::int64_t axis = image.rank() - 1; axis >= 2; --axis) {
    const Spans spans = spans_on(axis);
    const Term best = place_of_extreme(gather_windows(values, axis, spans), axis + 1, true, true);
    const auto pick = [&](Term x) {
      return squeeze(
          g.op("GatherElements", {gather_windows(x, axis, spans), best}, {{"axis", axis + 1}}),
          {axis + 1});
    };
    values = pick(values);
    places = pick(places);
  }
  return {values, cast(places, DType::I32)};
}

Results adaptive_max_with_index(Term image, const Terms& sizes) {
  return max_with_index(
      image, [&](std::int64_t axis) { return adaptive_spans(dim(image, axis), sizes[axis - 2]); });
}

Results lower_fractional_max_pool(Graph& g, const SourceOp& op) {
  const Term image = op["x"];
  const std::int64_t rank = image.rank() - 2;
  const Ints counts = checked_sizes(op.ints("output_size"), rank, "output_size");
  const Ints kernel = checked_sizes(op.ints("kernel_size"), rank, "kernel_size", 0);
  Term shift = g.constant(op.real("random_u"), DType::F32);
  if (shift.real() == 0) shift = apply("RandomUniformLike", shift);
  return max_with_index(image, [&](std::int64_t axis) {
    return fractional_spans(dim(image, axis), counts[axis - 2], kernel[axis - 2], shift);
  });
}

Results lower_max_pool_with_index(Graph& g, const SourceOp& op) {
  const Term image = op["x"];
  if (!op.is_used("mask")) return {pool(op, image, true)};
  if (op.flag("global_pooling")) {
    return adaptive_max_with_index(image, Terms(image.rank(), g.constant(1, DType::I64)));
  }
  if (op.flag("adaptive")) return adaptive_max_with_index(image, adaptive_sizes(op, image));

  const Window window(op, image, op.ints("kernel_size"));
  const bool ceil_mode = op.flag("ceil_mode");
  if (const std::optional<Window> native = native_window(window, image, ceil_mode)) {
    const Terms found = g.op_with_results(2, "MaxPool", {image}, native->attributes());
    return {found[0], cast(found[1] % plane_size(image), DType::I32)};
  }
  refuse("a window may lie wholly in the padding, where it has no index");
}

Results lower_unpool(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t rank = x.rank() - 2;
  const Ints kernel = checked_sizes(op.ints("ksize"), rank, "ksize");
  const Ints strides = checked_sizes(op.ints("strides"), rank, "strides");
  const Ints paddings =
      checked_sizes(op.ints(op.is("unpool") ? "padding" : "paddings"), rank, "paddings", 0);
  const Term natural = (shape_of(x, 2) - 1) * strides + kernel - g.ints(paddings) * 2;
  const Term wanted = op.int_list("output_size");
  const Term sizes = wanted.size(0) == 0 ? natural : wanted;
  if (const std::optional<Ints> known = sizes.ints()) checked_sizes(*known, rank, "output_size");

  const Term planes = g.full({shape_of(x, 0, 2), reduce("ReduceProd", sizes, {0})}, 0, x.dtype());
  const Term filled =
      g.op("ScatterElements", {planes, reshape(op["indices"], {0, 0, -1}), reshape(x, {0, 0, -1})},
           {{"axis", 2}});
  return {reshape(filled, {0, 0, sizes})};
}

}  // namespace

HookTable<Lowering> pooling_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"pool", lower_pool},
      {"power_pool", lower_power_pool},
      {"max_pool_with_index", lower_max_pool_with_index},
      {"fractional_max_pool", lower_fractional_max_pool},
      {"unpool", lower_unpool},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
