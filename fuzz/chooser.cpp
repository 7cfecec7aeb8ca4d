#include "chooser.h"

#include <algorithm>
#include <array>
#include <limits>

#include "pirkit/support/limits.h"

namespace pirkit::fuzz {
namespace {

using Int64 = std::numeric_limits<std::int64_t>;
using Int32 = std::numeric_limits<std::int32_t>;
using Double = std::numeric_limits<double>;

constexpr auto kSmallIntegers = std::to_array<std::int64_t>({0, 0, 1, 1, -1, -1, 2, -2, 3, 4, -5});
constexpr auto kLargeIntegers = std::to_array<std::int64_t>(
    {33, 1 << 21, Int32::max(), Int32::max(), Int32::min(), limits::kElements, Int64::max() / 2 + 1,
     Int64::max(), Int64::max(), Int64::min(), Int64::min() + 1});
constexpr auto kReals = std::to_array<double>(
    {0.5, -0.5, 1e-30, 1e30, -1e30, Double::infinity(), -Double::infinity(), Double::quiet_NaN()});
constexpr auto kWords = std::to_array<std::string_view>(
    {"",        "NCHW",     "NHWC",      "NDHWC",    "NCDHW",     "NLC",       "SAME",   "VALID",
     "max",     "avg",      "reflect",   "circular", "border",    "nearest",   "linear", "bilinear",
     "bicubic", "add",      "mul",       "mean",     "LSTM",      "GRU",       "SUM",    "LAST",
     "channel", "ij,jk->i", "...ii->..", "ortho",    "replicate", "...a,a...", "relu"});
constexpr std::array kDTypes = {DType::Bool, DType::U8,  DType::I8,   DType::I32,      DType::I64,
                                DType::U64,  DType::F16, DType::BF16, DType::F32,      DType::F64,
                                DType::C64,  DType::I64, DType::F32,  DType::Undefined};

}  // namespace

std::int64_t Chooser::integer() {
  return one_in(2) ? among(kSmallIntegers) : among(kLargeIntegers);
}

std::int64_t Chooser::size() {
  const std::int64_t size = integer();
  return size < 0 && !one_in(8) ? kDynamic : size;
}

double Chooser::real() {
  return one_in(2) ? among(kReals) : static_cast<double>(integer());
}

DType Chooser::dtype() {
  return among(kDTypes);
}

template <class Item, class Change>
std::vector<Item> Chooser::changed_list(std::vector<Item> items, Change change) {
  const Item item = among(items);
  switch (below(16)) {
    case 0: return {};
    case 1: items.resize(limits::kRank - below(2), item); break;
    case 2:
    case 3: items.pop_back(); break;
    case 4:
    case 5: items.push_back(item); break;
    case 6:
    case 7: std::ranges::fill(items, change(item)); break;
    default: among(items) = change(item);
  }
  return items;
}

Ints Chooser::changed_dims(Ints dims) {
  if (dims.empty()) return {size()};
  return changed_list(std::move(dims), [this](std::int64_t) { return size(); });
}

Attribute Chooser::changed(Attribute old) {
  if (old.is<bool>()) return context_.attribute(!old.as_bool());
  if (old.is<std::int32_t>()) {
    const auto clamped = std::clamp<std::int64_t>(integer(), Int32::min(), Int32::max());
    return context_.attribute(static_cast<std::int32_t>(clamped));
  }
  if (old.is<std::int64_t>()) return context_.attribute(integer());
  if (old.is<float>()) return context_.attribute(static_cast<float>(real()));
  if (old.is<double>()) return context_.attribute(real());
  if (old.is<std::string>()) return context_.string_attribute(among(kWords));
  if (old.is<DType>()) return context_.attribute(dtype());
  if (old.is<IntArray>()) return context_.attribute(IntArray{changed_dims(old.as_ints())});
  if (const auto* scalar = old.get_if<Scalar>()) {
    return context_.attribute(Scalar{scalar->dtype, changed(scalar->value)});
  }
  if (!old.is<ArrayAttr>()) return old;
  if (old.as_array().empty()) {
    const Attribute zero = one_in(2) ? context_.attribute(0) : context_.attribute(std::int64_t{0});
    return context_.attribute(ArrayAttr{changed(zero)});
  }
  return context_.attribute(
      changed_list(old.as_array(), [this](Attribute element) { return changed(element); }));
}

}  // namespace pirkit::fuzz
