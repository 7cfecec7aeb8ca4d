#include "passes/weights/linear_layer.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ops/hooks.h"
#include "ops/record_parser.h"
#include "pirkit/ops/traits.h"

namespace pirkit {
namespace {

/// Small enough to stay in the cache between the multiplication and the write.
constexpr std::size_t kBufferBytes = std::size_t{128} << 10;

std::int64_t size_from(const Ints& dims, std::size_t axis) {
  return *element_count(ListRef<std::int64_t>(dims).subspan(axis));
}

/// The filter is [out, in / groups, kernel...], whatever the layout of the data.
std::optional<LinearLayer> convolution(const Operation& op, const Ints& filter) {
  if (filter.size() < 3) return std::nullopt;
  const auto* format = op.find_attr("data_format").get_if<std::string>();
  const bool is_channel_last = format && (*format == "NHWC" || *format == "NDHWC");
  const std::int64_t rank = std::ssize(filter);
  return LinearLayer{.channels = filter[0],
                     .inner = size_from(filter, 1),
                     .rank = rank,
                     .channel_axis = is_channel_last ? rank - 1 : 1};
}

/// The filter is [in, out / groups, kernel...].
std::optional<LinearLayer> transposed_convolution(const Operation& op, const Ints& filter) {
  std::optional<LinearLayer> layer = convolution(op, filter);
  const std::int64_t groups = op.attr("groups").as_int();
  if (!layer || groups < 1 || filter[0] % groups != 0) return std::nullopt;
  layer->groups = groups;
  layer->outer = filter[0] / groups;
  layer->channels = filter[1] * groups;
  layer->inner = size_from(filter, 2);
  return layer;
}

std::optional<LinearLayer> matrix_product(const Operation& op, const Ints& matrix) {
  const TensorType* result = op.result()->type().get_if<TensorType>();
  if (matrix.size() != 2 || !result || result->dims.empty()) return std::nullopt;
  const std::int64_t rank = std::ssize(result->dims);
  const Attribute flag =
      op.find_attr(op.has_attr("transpose_y") ? "transpose_y" : "transpose_weight");
  if (flag.is_integral() && flag.as_bool()) {
    return LinearLayer{
        .channels = matrix[0], .inner = matrix[1], .rank = rank, .channel_axis = rank - 1};
  }
  return LinearLayer{
      .outer = matrix[0], .channels = matrix[1], .rank = rank, .channel_axis = rank - 1};
}

HookTable<LayerReader> layer_readers() {
  return {
      {"convolution", convolution},
      {"transposed_convolution", transposed_convolution},
      {"matrix_product", matrix_product},
  };
}

std::size_t parse_operand(Lexer& lexer, const OpDef& def) {
  const std::optional<std::size_t> index = def.operand_index(lexer.peek().text);
  if (!index) lexer.fail_expected("the name of an operand");
  lexer.take();
  return *index;
}

/// In batches of a fixed size, which compilers turn into vector instructions even at -O2.
template <class Real>
void scale_run(std::span<Real> values, Real factor) {
  constexpr std::size_t kBatch = 8;
  const auto scale = [factor](Real& value) { value *= factor; };
  for (; values.size() >= kBatch; values = values.subspan(kBatch)) {
    std::ranges::for_each(values.template first<kBatch>(), scale);
  }
  std::ranges::for_each(values, scale);
}

/// Multiplies `values`, which start at `position` of the weight, by the factors of their channels.
template <class Real>
void scale_piece(std::span<Real> values, std::int64_t position, const LinearLayer& layer,
                 const std::vector<Real>& factors) {
  const std::int64_t per_group = layer.channels / layer.groups;
  while (!values.empty()) {
    const std::int64_t run = position / layer.inner;
    const std::int64_t in_group = run % per_group;
    const Real* factor = &factors[run / per_group / layer.outer * per_group + in_group];
    // Either a run of elements has one factor, or a row of them has a row of factors.
    const bool is_row = layer.inner == 1;
    const std::int64_t left = is_row ? per_group - in_group : layer.inner - position % layer.inner;
    const std::span<Real> part = values.first(std::min<std::size_t>(left, values.size()));
    if (is_row) {
      std::transform(part.begin(), part.end(), factor, part.begin(), std::multiplies<>());
    } else {
      scale_run(part, *factor);
    }
    values = values.subspan(part.size());
    position += std::ssize(part);
  }
}

template <class Real>
Tensor::Producer scaling(const Tensor& weight, const LinearLayer& layer,
                         const std::vector<double>& wide_factors) {
  const std::vector<Real> factors(wide_factors.begin(), wide_factors.end());
  return [=](FunctionRef<void(Bytes)> consume) {
    std::vector<Real> buffer(std::min(kBufferBytes, weight.byte_size()) / sizeof(Real));
    std::int64_t position = 0;
    weight.stream([&](Bytes bytes) {
      while (!bytes.empty()) {
        const auto piece =
            std::span(buffer).first(std::min(buffer.size(), bytes.size() / sizeof(Real)));
        std::memcpy(piece.data(), bytes.data(), piece.size_bytes());
        scale_piece(piece, position, layer, factors);
        consume(std::as_bytes(piece));
        bytes = bytes.subspan(piece.size_bytes());
        position += std::ssize(piece);
      }
    });
  };
}

}  // namespace

LinearRule parse_linear_rule(const OpDef& def) {
  const Clause* clause = def.find_clause("linear");
  if (!clause) return {};
  const std::array<HookTable<LayerReader>, 1> families = {layer_readers()};
  Lexer lexer = lex(*clause);
  LinearRule rule{parse_hook<LayerReader>(lexer, families)};
  lexer.expect("(");
  rule.weight = parse_operand(lexer, def);
  if (lexer.accept(",")) rule.bias = parse_operand(lexer, def);
  lexer.expect(")");
  lexer.expect_end();
  return rule;
}

bool is_quantised(const Operation& op) {
  const Operation* source = op.operand(0)->defining_op();
  return op.has_attr("quantization_type") || (source && has_trait(*source, "quantizes"));
}

Tensor scale_channels(const Tensor& weight, const LinearLayer& layer,
                      const std::vector<double>& factors) {
  const auto make = weight.dtype() == DType::F32 ? scaling<float> : scaling<double>;
  return Tensor::computed(weight.dtype(), weight.dims(), make(weight, layer, factors));
}

}  // namespace pirkit
