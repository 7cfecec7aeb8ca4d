#include "formats/pir_json/vocabulary.h"

#include <utility>

namespace pirkit::pir_json {
namespace {

constexpr auto kElementTags = std::to_array<std::pair<DType, std::string_view>>({
    {DType::F32, "0.t_f32"},
    {DType::I64, "0.t_i64"},
    {DType::I32, "0.t_i32"},
    {DType::Bool, "0.t_bool"},
    {DType::F64, "0.t_f64"},
    {DType::F16, "0.t_f16"},
    {DType::BF16, "0.t_bf16"},
    {DType::I8, "0.t_i8"},
    {DType::U8, "0.t_ui8"},
    {DType::I16, "0.t_i16"},
    {DType::Index, "0.t_index"},
    {DType::C64, "0.t_c64"},
    {DType::C128, "0.t_c128"},
    {DType::F8E4M3, "0.t_f8e4m3fn"},
    {DType::F8E5M2, "0.t_f8e5m2"},
});

constexpr std::string_view kUndefinedDType = "Undefined(ALL_DTYPE)";

/// The layouts with another word than their name. The first for a layout is the one to write.
constexpr auto kLayoutWords = std::to_array<std::pair<Layout, std::string_view>>({
    {Layout::Any, "Undefined(AnyLayout)"},
    {Layout::Any, "ANYLAYOUT"},
    {Layout::OneDnn, "MKLDNNLAYOUT"},
    {Layout::OneDnn, "ONEDNNLAYOUT"},
});

struct Dialect {
  std::string_view name;
  std::string_view number;
};

constexpr auto kDialects = std::to_array<Dialect>(
    {{"pd_op.", "1."}, {"builtin.", "0."}, {"cf.", "2."}, {"custom_op.", "3."}});

std::string replace_dialect(std::string_view text, std::string_view Dialect::* from,
                            std::string_view Dialect::* to) {
  for (const Dialect& dialect : kDialects) {
    if (text.starts_with(dialect.*from)) {
      return std::string(dialect.*to).append(text.substr((dialect.*from).size()));
    }
  }
  return std::string(text);
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

}  // namespace

std::optional<std::string_view> element_tag(DType dtype) {
  for (const auto& [known, tag] : kElementTags) {
    if (known == dtype) return tag;
  }
  return std::nullopt;
}

std::optional<DType> dtype_from_element_tag(std::string_view tag) {
  for (const auto& [dtype, known] : kElementTags) {
    if (known == tag) return dtype;
  }
  return std::nullopt;
}

std::string_view dtype_word(DType dtype) {
  return dtype == DType::Undefined ? kUndefinedDType : long_name(dtype);
}

std::optional<DType> dtype_from_word(std::string_view word) {
  return word == kUndefinedDType ? DType::Undefined : dtype_from_long_name(word);
}

std::string_view layout_word(Layout layout) {
  for (const auto& [known, word] : kLayoutWords) {
    if (known == layout) return word;
  }
  return layout_name(layout);
}

std::optional<Layout> layout_from_word(std::string_view word) {
  if (const std::optional<Layout> layout = layout_from_name(word)) return layout;
  const std::string upper = upper_case(word);
  for (const auto& [layout, known] : kLayoutWords) {
    if (upper_case(known) == upper) return layout;
  }
  return layout_from_name(upper);
}

std::string op_tag(std::string_view name) {
  return replace_dialect(name, &Dialect::name, &Dialect::number);
}

std::string op_name_from_tag(std::string_view tag) {
  return replace_dialect(tag, &Dialect::number, &Dialect::name);
}

}  // namespace pirkit::pir_json
