// Pools, in the forms that the runtimes compute as Paddle does.

#include <algorithm>
#include <array>
#include <functional>

#include "convert/legacy/lower/forms.h"
#include "convert/legacy/lower/rewrites/windows.h"
#include "passes/decompose/expression.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The window of a pool, or the sizes that an adaptive one gives. Empty if they are computed.
Ints window_of(const Operation& op) {
  if (op.has_attr("kernel_size")) return op.attr("kernel_size").as_ints();
  return constant_ints(op.operand(1)).value_or(Ints{});
}

bool slides(const Operation& pool) {
  return !pool.attr("adaptive").as_bool() && !pool.attr("global_pooling").as_bool();
}

/// OpenVINO takes a pool for global if some size of its result is 1. Two copies give two rows.
Values adaptive_pool_to_a_line(OpBuilder& b, Operation& op) {
  Ints sizes = window_of(op);
  if (!op.attr("adaptive").as_bool() || op.attr("global_pooling").as_bool()) return {};
  const auto lone = std::ranges::find(sizes, 1);
  if (lone == sizes.end() || std::ranges::count(sizes, 1) == std::ssize(sizes)) return {};
  const Expr x(b, op.operand(0));
  const std::int64_t axis = 2 + (lone - sizes.begin());
  *lone = 2;
  const Expr both(b, remake_on(concat({x, x}, axis), op, {{"kernel_size", sizes}}).front());
  return {both.slice(axis, 0, 1)};
}

/// `paddings_of`, also for a pool that is padded "SAME".
Ints pool_paddings(const Operation& op, Expr x, const Ints& window, const Ints& strides) {
  if (!is_same_padded(op)) return paddings_of(op);
  Ints paddings;
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    const std::int64_t size = strides[i] == 1 ? 1 : x.dim(i + 2);
    if (size == kDynamic) refuse("its padding must be spelled out, and depends on a dynamic size");
    const std::int64_t total = std::max<std::int64_t>(window[i] - 1 - (size - 1) % strides[i], 0);
    paddings.insert(paddings.end(), {total / 2, total - total / 2});
  }
  return paddings;
}

/// Paddle 3 then gives an empty result. Paddle 2.6 fails, and OpenVINO gives one window.
Values some_window_fits(OpBuilder& /*b*/, Operation& op) {
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  const Ints& dims = op.operand(0)->dims();
  if (!slides(op) || is_same_padded(op) || strides.size() != window.size()) return {};
  const Ints paddings = paddings_of(op);
  if (dims.size() != window.size() + 2 || paddings.size() != 2 * window.size()) return {};
  const std::size_t first = op.attr("data_format").as_string().ends_with('C') ? 1 : 2;
  for (std::size_t i = 0; i < window.size(); ++i) {
    const std::int64_t size = dims[first + i];
    const std::int64_t overhang = window[i] - size - paddings[2 * i] - paddings[2 * i + 1];
    const std::int64_t most = (strides[i] - 1) * (op.attr("ceil_mode").as_bool() ? 2 : 1);
    if (size > 0 && overhang > most) refuse("no window fits in its input");
  }
  return {};
}

/// OpenVINO cuts a window down to the static size of its input, and overlooks "SAME" padding there.
Values large_window_padded_explicitly(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  if (!slides(op) || !is_same_padded(op) || std::ssize(window) != x.rank() - 2) return {};
  if (strides.size() != window.size() || std::ranges::min(strides) < 1) return {};
  bool hangs_over = false;
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    hangs_over = hangs_over || (x.dim(i + 2) != kDynamic && x.dim(i + 2) < window[i]);
  }
  if (!hangs_over) return {};
  const Ints paddings = pool_paddings(op, x, window, strides);
  return remake_on(x, op, {{"paddings", paddings}, {"padding_algorithm", "EXPLICIT"}});
}

/// Where padding counts in an average, Paddle counts as much of it at the end of an axis as there
/// is at the start, however far a window hangs over. That much becomes zeros.
Values padding_averaged_as_zeros(OpBuilder& b, Operation& op) {
  if (op.attr("pooling_type").as_string() != "avg" || op.attr("exclusive").as_bool() ||
      !slides(op)) {
    return {};
  }
  const Expr x(b, op.operand(0));
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  const bool fits = std::ssize(window) == x.rank() - 2 && strides.size() == window.size();
  if (!fits || std::ranges::min(strides) < 1)
    refuse("it needs a constant window, and a stride for each axis");
  const Ints paddings = pool_paddings(op, x, window, strides);
  const bool rounds_up = op.attr("ceil_mode").as_bool();

  Ints zeros(4, 0);
  Ints uncounted;
  for (std::size_t i = 0; i < paddings.size(); i += 2) {
    zeros.insert(zeros.end(), 2, paddings[i]);
    uncounted.insert(uncounted.end(),
                     {0, std::max<std::int64_t>(paddings[i + 1] - paddings[i], 0)});
  }
  if (!rounds_up && std::ranges::max(uncounted) == 0) return {};
  const Expr padded = x.with("pad", {x.constant(0)}, {{"paddings", zeros}});
  Expr y(b, remake_on(
                padded, op,
                {{"paddings", uncounted}, {"padding_algorithm", "EXPLICIT"}, {"exclusive", true}})
                .front());
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    if (paddings[2 * i + 1] >= paddings[2 * i]) continue;
    const std::int64_t slack =
        paddings[2 * i] + paddings[2 * i + 1] - window[i] + (rounds_up ? strides[i] - 1 : 0);
    const Expr last =
        floor_divide(x.size(i + 2) + size_literal(b, slack), size_literal(b, strides[i]));
    y = y.slice(i + 2, size_literal(b, 0), last + 1.0);
  }
  return {y};
}

/// Paddle gives one window to an input that is less than a stride too small for it, and OpenVINO
/// fails. Padding that does not count makes room, and the window that it may add is cut off.
Values room_for_one_window(OpBuilder& b, Operation& op) {
  if (!slides(op) || is_same_padded(op) || is_settled(op)) return {};
  const Expr x(b, op.operand(0));
  const Ints window = window_of(op);
  const Ints strides = op.attr("strides").as_ints();
  const Ints paddings = paddings_of(op);
  if (std::ssize(window) != x.rank() - 2 || strides.size() != window.size()) return {};
  const bool counts_padding = op.attr("pooling_type").as_string() == "avg" &&
                              !op.attr("exclusive").as_bool() && std::ranges::max(paddings) > 0;
  const bool rounds_up = op.attr("ceil_mode").as_bool();
  if (counts_padding || paddings.size() != 2 * window.size()) return {};

  Ints roomy = paddings;
  Ints cut_axes;
  for (std::int64_t i = 0; i < std::ssize(window); ++i) {
    const std::int64_t least_size = window[i] - paddings[2 * i] - paddings[2 * i + 1];
    if (strides[i] < 2 || std::max<std::int64_t>(x.dim(i + 2), 1) >= least_size) continue;
    roomy[2 * i + 1] = std::min(roomy[2 * i + 1] + strides[i] - 1, window[i] - 1);
    cut_axes.push_back(i);
  }
  if (cut_axes.empty()) return {};
  const std::vector<Setting> changes = {
      {"paddings", roomy}, {"padding_algorithm", "EXPLICIT"}, {"exclusive", true}};
  Expr y(b, settled(remake_on(x, op, changes)).front());
  for (const std::int64_t i : cut_axes) {
    const std::int64_t slack =
        paddings[2 * i] + paddings[2 * i + 1] - window[i] + (rounds_up ? strides[i] - 1 : 0);
    const Expr reach = maximum(x.size(i + 2) + size_literal(b, slack), size_literal(b, 0));
    const Expr count = floor_divide(reach, size_literal(b, strides[i])) + 1.0;
    y = y.slice(i + 2, size_literal(b, 0), count);
  }
  return {y};
}

Values pool_without_index(OpBuilder& b, Operation& op) {
  if (op.result(1)->has_uses()) return {};
  const bool is_flat = op.is("pd_op.max_pool2d_with_index");
  return {b.value(is_flat ? "pool2d" : "pool3d", op.operands(),
                  {{"kernel_size", op.attr("kernel_size").as_ints()},
                   {"strides", op.attr("strides")},
                   {"paddings", op.attr("paddings")},
                   {"ceil_mode", op.attr("ceil_mode")},
                   {"exclusive", true},
                   {"data_format", is_flat ? "NCHW" : "NCDHW"},
                   {"pooling_type", "max"},
                   {"global_pooling", op.attr("global_pooling")},
                   {"adaptive", op.attr("adaptive")},
                   {"padding_algorithm", "EXPLICIT"}})};
}

Values rounded_up_pool_without_index(OpBuilder& b, Operation& op) {
  return op.attr("ceil_mode").as_bool() ? pool_without_index(b, op) : Values();
}

Values no_global_index(OpBuilder&, Operation& op) {
  const bool is_global = op.attr("global_pooling").as_bool() ||
                         std::ranges::count(op.attr("kernel_size").as_ints(), 1) > 0;
  if (is_global) refuse("OpenVINO gives no indices where it pools a whole axis");
  return {};
}

/// Paddle-Lite adapts the window of a maximum only in the op that also gives indices.
Values adaptive_maximum_with_index(OpBuilder& b, Operation& op) {
  const std::optional<Ints> sizes = constant_ints(op.operand(1));
  if (op.attr("pooling_type").as_string() != "max" || !op.attr("adaptive").as_bool()) return {};
  if (!sizes || op.attr("global_pooling").as_bool() || sizes == Ints{1, 1}) return {};
  return {b.value("max_pool2d_with_index", {op.operand(0)},
                  {{"kernel_size", *sizes}, {"adaptive", true}})};
}

Values even_padding_only(OpBuilder& b, Operation& op) {
  const Ints paddings = op.attr("paddings").as_ints();
  if (std::ranges::adjacent_find(paddings, std::not_equal_to()) == paddings.end()) return {};
  if (op.result(1)->has_uses()) refuse("Paddle-Lite pads both axes alike where it gives indices");
  return pool_without_index(b, op);
}

}  // namespace

HookTable<Rewrite> pooling_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"adaptive_pool_to_a_line", adaptive_pool_to_a_line},
      {"some_window_fits", some_window_fits},
      {"large_window_padded_explicitly", large_window_padded_explicitly},
      {"padding_averaged_as_zeros", padding_averaged_as_zeros},
      {"room_for_one_window", room_for_one_window},
      {"pool_without_index", pool_without_index},
      {"rounded_up_pool_without_index", rounded_up_pool_without_index},
      {"no_global_index", no_global_index},
      {"adaptive_maximum_with_index", adaptive_maximum_with_index},
      {"even_padding_only", even_padding_only},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
