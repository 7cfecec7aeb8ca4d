#include "formats/onnx/inspect.h"

#include <array>
#include <span>

#include <protozero/pbf_reader.hpp>

#include "formats/onnx/fields.h"

namespace pirkit {
namespace {

/// Whether the fields of `path`, each inside the one before, lead to the string `wanted`.
bool holds_at(std::string_view message, std::span<const int> path, std::string_view wanted) {
  if (path.empty()) return message == wanted;
  protozero::pbf_reader reader(message.data(), message.size());
  while (reader.next(path.front(), protozero::pbf_wire_type::length_delimited)) {
    const protozero::data_view field = reader.get_view();
    if (holds_at({field.data(), field.size()}, path.subspan(1), wanted)) return true;
  }
  return false;
}

}  // namespace

bool looks_like_onnx(std::string_view bytes) {
  return bytes.starts_with(static_cast<char>(ModelField::kIrVersion << 3));
}

bool names_external_data(std::string_view model, std::string_view name) {
  constexpr std::array kPath = {ModelField::kGraph, kInitializerField, kExternalDataField,
                                kEntryValueField};
  try {
    return holds_at(model, kPath, name);
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace pirkit
