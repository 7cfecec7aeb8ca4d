#include <algorithm>
#include <array>
#include <cmath>

#include "convert/onnx/hooks/windows.h"

namespace pirkit::onnx {
namespace {

enum class Method : std::uint8_t { Nearest, Linear, Cubic };

/// What Paddle's cubic kernel is made with.
constexpr double kCubicSharpness = -0.75;
constexpr double kAntialiasedSharpness = -0.5;

/// An interpolation, with all the ways of giving its size settled.
class Resampling {
 public:
  Resampling(const SourceOp& op, Term image)
      : image_(image), method_(method_of(op)), aligns_corners_(op.flag("align_corners")) {
    const bool is_centred =
        method_ == Method::Cubic || (method_ == Method::Linear && op.integer("align_mode") == 0);
    aligns_centres_ = is_centred && !aligns_corners_;
    centres_lone_sample_ = aligns_centres_ && method_ == Method::Linear && spatial_rank() != 2;
    if (method_ != Method::Nearest && !is_float(image.dtype())) {
      refuse("it blends integers, and how Paddle rounds them depends on its build");
    }
    read_sizes(op);
  }

  Term build() const { return suits_resize() ? resize() : gather_each_axis(); }

  /// A product with a matrix for each axis. ONNX's own antialiasing places the samples otherwise.
  Term build_antialiased() const {
    if (method_ == Method::Nearest) fail_invalid("nearest interpolation has no antialiasing");
    Term x = image_;
    for (std::int64_t i = spatial_rank() - 1; i >= 0; --i) {
      const Term weights = cast(antialiasing_weights(i), x.dtype());
      x = swap_axes(matmul(swap_axes(x, 2 + i, -1), weights), 2 + i, -1);
    }
    return x;
  }

 private:
  static Method method_of(const SourceOp& op) {
    const std::string& name = op.text("interp_method");
    if (name == "nearest") return Method::Nearest;
    if (name == "bicubic") return Method::Cubic;
    if (!name.ends_with("linear")) fail_invalid("the interpolation method is unknown");
    return Method::Linear;
  }

  std::int64_t spatial_rank() const { return image_.rank() - 2; }

  void read_sizes(const SourceOp& op) {
    Graph& g = image_.graph();
    if (spatial_rank() < 1 || spatial_rank() > 3)
      fail_invalid("the input must have rank 3, 4 or 5");
    if (op.has("size_tensor")) {
      sizes_ = op.int_list("size_tensor");
    } else {
      read_scales(op);
      const Ints fixed = {op.integer("out_d"), op.integer("out_h"), op.integer("out_w")};
      is_sized_by_scales_ = scales_.exists() && !op.has("out_size");
      if (op.has("out_size")) {
        sizes_ = op.int_list("out_size");
      } else if (scales_.exists()) {
        sizes_ = scaled_sizes(scales_);
      } else {
        sizes_ = g.ints(checked_sizes({fixed.end() - spatial_rank(), fixed.end()}, spatial_rank(),
                                      "the output's sizes"));
      }
    }
    sizes_ = narrow(sizes_, 0, 0, spatial_rank());
  }

  void read_scales(const SourceOp& op) {
    const std::vector<double> fixed = op.reals("scale");
    if (op.has("scale_tensor")) {
      scales_ = cast(flatten(op["scale_tensor"]), DType::F64);
    } else if (std::ssize(fixed) >= spatial_rank() && std::ranges::min(fixed) > 0) {
      scales_ = image_.graph().constant(fixed, DType::F64);
    }
    if (scales_.exists()) scales_ = expand(narrow(scales_, 0, 0, spatial_rank()), {spatial_rank()});
  }

  Term scaled_sizes(Term scales) const {
    return cast(cast(shape_of(image_, 2), scales.dtype()) * scales, DType::I64);
  }

  /// Paddle's scales are float64. ONNX's are float32, and its runtimes multiply by them in either.
  bool scales_give_same_sizes() const {
    if (const std::optional<Ints> sizes = sizes_.ints()) {
      const Term rounded = cast(scales_, DType::F32);
      return sizes == scaled_sizes(rounded).ints() &&
             sizes == scaled_sizes(cast(rounded, DType::F64)).ints();
    }
    const std::optional<Tensor> scales = scales_.constant();
    const auto has_few_bits = [](double scale) { return std::fmod(scale, 0x1p-6) == 0; };
    return scales && std::ranges::all_of(scales->to_doubles(), has_few_bits);
  }

  /// Whether the result has the image's sizes. Paddle then copies it, whatever the scales.
  Term keeps_sizes() const {
    const std::optional<Tensor> scales = is_sized_by_scales_ ? scales_.constant() : std::nullopt;
    const auto changes_any_size = [](double scale) { return scale < 1 || scale >= 2; };
    if (scales && std::ranges::any_of(scales->to_doubles(), changes_any_size)) {
      return image_.graph().constant(false, DType::Bool);
    }
    return reduce_max(abs(sizes_ - shape_of(image_, 2)), {0}) == 0;
  }

  /// The distance in the image between two elements of the result.
  Term spacing(std::int64_t i) const {
    const Term from = cast(dim(image_, 2 + i), DType::F32);
    const Term to = cast(gather(sizes_, i), DType::F32);
    if (aligns_corners_) return where(to > 1, (from - 1) / (to - 1), 0);
    if (!scales_.exists()) return from / to;
    return where(keeps_sizes(), 1, cast(1 / gather(scales_, i), DType::F32));
  }

  /// Where in the image each element of the result lies, computed as Paddle's kernels do.
  Term sources(std::int64_t i) const {
    const Term count = gather(sizes_, i);
    Term ratio = spacing(i);
    if (!centres_lone_sample_) ratio = where(count > 1, ratio, 0);
    const Term numbers = cast(image_.graph().range(0, count), DType::F32);
    return aligns_centres_ ? (numbers + 0.5) * ratio - 0.5 : numbers * ratio;
  }

  /// The runtimes divide by the scale where Paddle multiplies by its inverse. For the nearest
  /// element a last bit matters, so it is left to them only for a whole scale that comes out even.
  bool repeats_each_element(std::int64_t i) const {
    const std::optional<Ints> picks = cast(sources(i), DType::I64).ints();
    if (!picks) {
      const std::optional<double> scale =
          is_sized_by_scales_ ? gather(scales_, i).real() : std::nullopt;
      int exponent = 0;
      return scale && *scale >= 1 && std::frexp(*scale, &exponent) == 0.5;
    }
    const std::int64_t size = image_.size(2 + i);
    if (size < 1 || std::ssize(*picks) % size != 0) return false;
    const std::int64_t repeats = std::ssize(*picks) / size;
    return std::ranges::equal(*picks, axes_between(0, std::ssize(*picks)), {}, {},
                              [&](std::int64_t number) { return number / repeats; });
  }

  bool never_shrinks() const {
    const Term shrinks = is_sized_by_scales_ ? scales_ < 1 : sizes_ < shape_of(image_, 2);
    return shrinks.ints() == Ints(spatial_rank(), 0);
  }

  bool suits_resize() const {
    if (image_.dtype() != DType::F32 && image_.dtype() != DType::F16) return false;
    if (scales_.exists() && !(is_sized_by_scales_ && scales_give_same_sizes())) return false;
    // ONNX Runtime moves transposes through a cubic Resize, and then cannot shrink with it.
    if (method_ != Method::Nearest) return method_ == Method::Linear || never_shrinks();
    return !aligns_corners_ &&
           std::ranges::all_of(axes_between(0, spatial_rank()),
                               [&](std::int64_t i) { return repeats_each_element(i); });
  }

  std::vector<Setting> resize_attributes() const {
    const char* centred = centres_lone_sample_ ? "half_pixel" : "pytorch_half_pixel";
    const char* placing = aligns_centres_ ? centred : "asymmetric";
    const Setting coordinates = {"coordinate_transformation_mode",
                                 aligns_corners_ ? "align_corners" : placing};
    if (method_ == Method::Nearest)
      return {coordinates, {"mode", "nearest"}, {"nearest_mode", "floor"}};
    if (method_ == Method::Linear) return {coordinates, {"mode", "linear"}};
    return {coordinates, {"mode", "cubic"}, {"cubic_coeff_a", kCubicSharpness}};
  }

  Term resize() const {
    Graph& g = image_.graph();
    // Before opset 13, what is not given is an empty tensor.
    const Term nothing = g.opset() >= 13 ? Term() : g.constant(Ints{}, DType::F32);
    if (is_sized_by_scales_) {
      const Term scales =
          concat({g.constant(Ints{1, 1}, DType::F32), cast(scales_, DType::F32)}, 0);
      return g.op("Resize", {image_, nothing, scales}, resize_attributes());
    }
    return g.op("Resize", {image_, nothing, nothing, g.ints({shape_of(image_, 0, 2), sizes_})},
                resize_attributes());
  }

  static Term cubic_weight(Term distance, bool is_near, double sharpness = kCubicSharpness) {
    const Term d = distance;
    if (is_near) return (d * (sharpness + 2) - (sharpness + 3)) * d * d + 1;
    return (((d - 5) * d + 8) * d - 4) * sharpness;
  }

  /// [the image's size, the result's]. Where the image shrinks, the kernel widens as much.
  Term antialiasing_weights(std::int64_t i) const {
    const auto centres = [&](Term count) {
      return cast(image_.graph().range(0, count), DType::F32) + 0.5;
    };
    const Term offsets =
        unsqueeze(centres(dim(image_, 2 + i)), {1}) - centres(gather(sizes_, i)) * spacing(i);
    const Term d = abs(offsets) / maximum(spacing(i), 1);
    const Term weights = method_ == Method::Linear
                             ? maximum(1 - d, 0)
                             : where(d < 1, cubic_weight(d, true, kAntialiasedSharpness),
                                     cubic_weight(minimum(d, 2), false, kAntialiasedSharpness));
    const Term totals = reduce_sum(weights, {0});
    return weights / where(totals == 0, 1, totals);
  }

  Term gather_axis(Term x, std::int64_t i) const {
    const std::int64_t axis = 2 + i;
    const Term places = method_ == Method::Linear ? maximum(sources(i), 0) : sources(i);
    const auto at = [&](Term positions) {
      return gather(x, clip(cast(positions, DType::I64), 0, dim(image_, axis) - 1), axis);
    };
    if (method_ == Method::Nearest)
      return at(aligns_corners_ ? cast(places, DType::F64) + 0.5 : places);

    const Term first = floor(places);
    const Term t = along_axis(cast(places - first, x.dtype()), axis, x.rank());
    if (method_ == Method::Linear) return at(first) * (1 - t) + at(first + 1) * t;
    return at(first - 1) * cubic_weight(t + 1, false) + at(first) * cubic_weight(t, true) +
           at(first + 1) * cubic_weight(1 - t, true) + at(first + 2) * cubic_weight(2 - t, false);
  }

  Term gather_each_axis() const {
    Term x = image_;
    for (std::int64_t i = spatial_rank() - 1; i >= 0; --i) {
      x = gather_axis(x, i);
    }
    return x;
  }

  Term image_;
  Method method_;
  bool aligns_corners_;
  bool aligns_centres_ = false;
  bool centres_lone_sample_ = false;  // Otherwise a result of size 1 is taken from the start.
  Term sizes_;
  Term scales_;  // If given, they place the samples, whatever gives the sizes.
  bool is_sized_by_scales_ = false;
};

Results lower_interpolate(Graph& /*g*/, const SourceOp& op) {
  const ImageLayout layout(op.text("data_format"));
  const Resampling resampling(op, layout.to_onnx(op["x"]));
  return {layout.to_paddle(op.is("interp_antialias") ? resampling.build_antialiased()
                                                     : resampling.build())};
}

}  // namespace

HookTable<Lowering> interpolation_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"interpolate", lower_interpolate},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
