#include "decompose/layers/pooling.h"

#include <algorithm>
#include <limits>

#include "decompose/math/random.h"
#include "decompose/tensors/scatter.h"

namespace pirkit {
namespace {

/// Where the windows lie on one axis, before they are cut to the image.
struct Spans {
  Expr starts;
  Expr ends;
  Expr longest;
};

// Windows as gathers, one axis at a time.

Spans spans_between(Expr starts, Expr ends) {
  return {starts, ends, reduce_max(ends - starts, {0})};
}

Spans adaptive_spans(Expr size, Expr count) {
  const Expr numbers = size.builder().range(0, count);
  return spans_between(numbers * size / count, ceil_div((numbers + 1) * size, count));
}

/// Windows at steps that are not whole, from an offset that `shift` in [0, 1) picks. With a
/// `kernel` of 0 they tile the axis.
Spans fractional_spans(Expr size, std::int64_t count, std::int64_t kernel, Expr shift) {
  const auto real = [](Expr number) { return cast(number, DType::F32); };
  const Expr step = real(size - kernel) / std::max<std::int64_t>(kernel > 0 ? count - 1 : count, 1);
  if (kernel == 0) {
    const Expr whole = size / count;
    shift =
        shift * minimum(real(whole + 2) / step - 1, real(size + 1 - whole) / step - (count - 1));
  }
  const Expr numbers = real(size.builder().range(0, count + 1));
  const Expr borders = to_index((numbers + shift) * step) - to_index(shift * step);
  const Expr starts = narrow(borders, 0, 0, -1);
  const Expr ends = kernel > 0 ? starts + kernel : narrow(borders, 0, 1, kEnd);
  return spans_between(starts, minimum(ends, size));
}

/// For each window, positions from its start on. Some lie past its end.
Expr positions_in(const Spans& spans) {
  return unsqueeze(spans.starts, {1}) + spans.starts.builder().range(0, spans.longest);
}

/// Turns `axis` into two: the windows, and their elements. A short window repeats its last.
Expr gather_windows(Expr x, std::int64_t axis, const Spans& spans) {
  return gather(x, minimum(positions_in(spans), unsqueeze(spans.ends - 1, {1})), axis);
}

Expr average_windows(Expr x, std::int64_t axis, const Spans& spans) {
  const Expr is_inside = positions_in(spans) < unsqueeze(spans.ends, {1});
  const Expr mask = unsqueeze(is_inside, axes_between(2, x.rank() - axis + 1));
  const Expr sums = reduce_sum(where(mask, gather_windows(x, axis, spans), 0), {axis + 1});
  return sums / along_axis(cast(spans.ends - spans.starts, x.dtype()), axis, x.rank());
}

/// The size that is asked for on each spatial axis. A constant -1 keeps the image's.
Exprs adaptive_sizes(const OpView& op, Expr image) {
  Exprs sizes;
  for (std::int64_t axis = 2; axis < image.rank(); ++axis) {
    const Expr size = gather(op.int_list("kernel_size"), axis - 2);
    if (size.integer() == 0) fail_invalid("an adaptive pool cannot give the size 0");
    sizes.push_back(size.integer().value_or(0) < 0 ? dim(image, axis) : size);
  }
  return sizes;
}

Spans sliding_spans(const Window& window, Expr image, std::int64_t i) {
  ExprBuilder& b = image.builder();
  if (window.count(i).integer().value_or(1) < 1) refuse("no window fits in its input");
  const Expr starts = b.range(0, window.count(i)) * window.strides[i] - window.padding_before(i);
  return {maximum(starts, 0), minimum(starts + window.kernel[i], dim(image, 2 + i)),
          b.index(window.kernel[i])};
}

/// The windows of a pool on each axis of `op.input()`.
Spans spans_of(const OpView& op, std::int64_t axis) {
  const Expr image = op.input();
  if (slides(op)) return sliding_spans(Window(op), image, axis - 2);
  const Expr count =
      op.flag("global_pooling") ? op.builder().index(1) : adaptive_sizes(op, image)[axis - 2];
  return adaptive_spans(dim(image, axis), count);
}

Expr pool_by_gathers(const OpView& op, bool is_max) {
  Expr pooled = op.input();
  for (const std::int64_t axis : axes_between(2, pooled.rank())) {
    const Spans spans = spans_of(op, axis);
    if (!slides(op) && spans.starts.size(0) == 1) {
      pooled = reduce(is_max ? "max" : "mean", pooled, {axis}, true);
    } else if (is_max) {
      pooled = reduce_max(gather_windows(pooled, axis, spans), {axis + 1});
    } else {
      pooled = average_windows(pooled, axis, spans);
    }
  }
  return pooled;
}

// Windows as plainer pools.

Expr plain_pool(Expr image, std::string_view kind, const Ints& kernel, const Ints& strides) {
  return apply(image.rank() == 4 ? "pool2d" : "pool3d", image,
               {{"kernel_size", kernel},
                {"strides", strides},
                {"paddings", Ints(kernel.size(), 0)},
                {"ceil_mode", false},
                {"exclusive", true},
                {"data_format", image.rank() == 4 ? "NCHW" : "NCDHW"},
                {"pooling_type", kind},
                {"global_pooling", false},
                {"adaptive", false},
                {"padding_algorithm", "EXPLICIT"}});
}

Expr pool_after_padding(Expr image, std::string_view kind, const Window& window) {
  const double fill = kind == "max" ? std::numeric_limits<float>::lowest() : 0;
  return plain_pool(window.padded(image, &Window::overhang, fill), kind, window.kernel,
                    window.strides);
}

Expr window_sums(Expr image, const Window& window) {
  return pool_after_padding(image, "avg", window) * element_count(window.kernel).value();
}

Expr average_after_padding(const OpView& op, const Window& window) {
  ExprBuilder& b = op.builder();
  const Expr image = op.input();
  Expr counts = b.index(1);
  for (std::int64_t i = 0; i < window.rank(); ++i) {
    const Expr before = window.padding_before(i);
    const Expr margin = counts_padding(op, window) ? before : b.index(0);
    const Expr starts = b.range(0, window.count(i)) * window.strides[i] - before;
    const Expr ends = minimum(starts + window.kernel[i], dim(image, 2 + i) + margin);
    counts = counts * along_axis(ends - maximum(starts, -margin), 2 + i, image.rank());
  }
  return window_sums(image, window) / cast(counts, image.dtype());
}

/// The kernel of an adaptive pool whose windows are all alike. Nothing otherwise.
std::optional<Ints> even_kernel(const OpView& op) {
  const Expr sizes = shape_of(op.input(), 2);
  const Expr wanted = op.builder().ints(adaptive_sizes(op, op.input()));
  return (sizes % wanted).ints() == Ints(sizes.size(0), 0) ? (sizes / wanted).ints() : std::nullopt;
}

Exprs decompose_pool(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const Expr image = op["x"];
  const std::string& kind = op.text("pooling_type");
  if (kind != "max" && kind != "avg") fail_invalid("pooling_type must be max or avg");
  if (slides(op)) {
    const Window window(op);
    const auto hangs_over = [&](std::int64_t i) { return window.overhang(i).integer() > 0; };
    if (window.is_padded() || window.rounds_up ||
        std::ranges::any_of(axes_between(0, window.rank()), hangs_over)) {
      return {kind == "max" ? pool_after_padding(image, kind, window)
                            : average_after_padding(op, window)};
    }
  } else if (!op.flag("global_pooling")) {
    if (const std::optional<Ints> kernel = even_kernel(op)) {
      return {element_count(*kernel) == 1 ? image : plain_pool(image, kind, *kernel, *kernel)};
    }
  }
  return {pool_by_gathers(op, kind == "max")};
}

Exprs decompose_lp_pool(const OpView& op) {
  if (Exprs moved = channels_first(op); !moved.empty()) return moved;
  const double power = op.real("norm_type");
  if (!slides(op)) refuse("its windows are not of a fixed size");
  // Paddle takes the largest element, and not the largest magnitude.
  if (power == kInfinity) return op.remake_as("pool2d", {{"pooling_type", "max"}});
  return {pow(window_sums(pow(op["x"], power), Window(op)), 1 / power)};
}

// Pools that tell where in its plane each maximum was.

Exprs max_with_index(Expr image, FunctionRef<Spans(std::int64_t axis)> spans_on) {
  const Expr plane = image.builder().range(0, size_of_axes(image, axes_between(2, image.rank())));
  Expr values = image;
  Expr places = expand(reshape(plane, sizes_of(image, 2)), sizes_of(image));
  // The last axis goes first, so that of equal values the first in memory wins.
  for (std::int64_t axis = image.rank() - 1; axis >= 2; --axis) {
    const Spans spans = spans_on(axis);
    const Expr best = argmax(gather_windows(values, axis, spans), axis + 1, true);
    const auto pick = [&](Expr x) {
      return squeeze(take_along(gather_windows(x, axis, spans), best, axis + 1), {axis + 1});
    };
    values = pick(values);
    places = pick(places);
  }
  return {values, places};
}

Exprs decompose_max_pool_with_index(const OpView& op) {
  if (Exprs plain = pool_without_index(op); !plain.empty()) return plain;
  if (slides(op)) {
    const Window window(op);
    for (std::int64_t i = 0; i < window.rank(); ++i) {
      const std::int64_t most = window.after[i] + (window.rounds_up ? window.strides[i] - 1 : 0);
      const std::int64_t overhang = window.overhang(i).integer().value_or(most);
      if (std::max(window.before[i], overhang) >= window.kernel[i]) {
        refuse("a window may lie wholly in the padding, where it has no index");
      }
    }
  }
  return max_with_index(op["x"], [&](std::int64_t axis) { return spans_of(op, axis); });
}

Exprs decompose_fractional_max_pool(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr image = op["x"];
  const std::int64_t rank = image.rank() - 2;
  const Ints counts = checked_sizes(op.ints("output_size"), rank, "output_size");
  const Ints kernel = checked_sizes(op.ints("kernel_size"), rank, "kernel_size", 0);
  if (!b.capabilities().divides_exactly && !is_static(image.dims())) {
    refuse("its windows depend on an exact division of floats, which the runtime lacks");
  }
  Expr shift = b.constant(op.real("random_u"), DType::F32);
  if (shift.real() == 0) shift = draw_unit(op, {}, DType::F32);
  return max_with_index(image, [&](std::int64_t axis) {
    return fractional_spans(dim(image, axis), counts[axis - 2], kernel[axis - 2], shift);
  });
}

Exprs decompose_unpool(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const std::int64_t rank = x.rank() - 2;
  const Ints kernel = checked_sizes(op.ints("ksize"), rank, "ksize");
  const Ints strides = checked_sizes(op.ints("strides"), rank, "strides");
  const Ints paddings =
      checked_sizes(op.ints(op.is("unpool") ? "padding" : "paddings"), rank, "paddings", 0);
  const Expr natural = (shape_of(x, 2) - 1) * strides + kernel - b.ints(paddings) * 2;
  const Expr wanted = op.int_list("output_size");
  const Expr sizes = wanted.size(0) == 0 ? natural : wanted;
  if (const std::optional<Ints> known = sizes.ints()) checked_sizes(*known, rank, "output_size");

  const Expr area = reduce("prod", sizes, {0});
  const Expr planes = b.range(0, size_of_axes(x, {0, 1}));
  const Expr places = merge_axes(merge_axes(to_index(op["indices"]), 2, x.rank()), 0, 2) +
                      unsqueeze(planes * area, {1});
  const Expr filled = scatter_rows(b.full({dim(planes, 0) * area}, 0, x.dtype()), flatten(places),
                                   flatten(x), Combine::Replace);
  return {reshape(filled, {shape_of(x, 0, 2), sizes})};
}

}  // namespace

bool slides(const OpView& pool) {
  return !pool.flag("adaptive") && !pool.flag("global_pooling");
}

bool counts_padding(const OpView& pool, const Window& window) {
  const bool is_padded_before = window.pads_at_run_time || std::ranges::max(window.before) > 0;
  return pool.text("pooling_type") == "avg" && !pool.flag("exclusive") && is_padded_before;
}

Expr first_maxima(const OpView& pool, Expr image) {
  if (slides(pool) && Window(pool).may_lie_in_padding()) refuse("a window may be all padding");
  return max_with_index(image, [&](std::int64_t axis) { return spans_of(pool, axis); }).front();
}

Exprs pool_without_index(const OpView& op) {
  if (op.is_used("mask")) return {};
  const bool is_flat = op["x"].rank() == 4;
  return op.remake_as(is_flat ? "pool2d" : "pool3d", {{"exclusive", true},
                                                      {"data_format", is_flat ? "NCHW" : "NCDHW"},
                                                      {"pooling_type", "max"},
                                                      {"padding_algorithm", "EXPLICIT"}});
}

RewriteTable pooling_decompositions() {
  return {
      {"pool", decompose_pool},
      {"lp_pool", decompose_lp_pool},
      {"max_pool_with_index", decompose_max_pool_with_index},
      {"fractional_max_pool", decompose_fractional_max_pool},
      {"unpool", decompose_unpool},
  };
}

}  // namespace pirkit
