#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "pirkit/ir/attribute.h"
#include "pirkit/ir/identifier.h"
#include "pirkit/ir/type.h"
#include "pirkit/support/list_ref.h"

namespace pirkit {

/// Owns the names, types and attributes of programs, and must outlive them. A context serves one
/// thread at a time; two contexts share nothing.
class Context {
 public:
  Context();
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Identifier identifier(std::string_view text);

  /// Throws if a rank is past `limits::kRank`.
  Type type(TypeData data);
  Type tensor_type(DType dtype, ListRef<std::int64_t> dims);

  /// The kind follows the C++ type: `attribute(1)` is an i32, `attribute(1.0)` an f64.
  Attribute attribute(AttributeData data);
  Attribute string_attribute(std::string_view text);
  Attribute array_attribute(ListRef<Attribute> elements);

  /// An array whose elements are `values`, each converted to `Element`.
  template <class Element, class Range>
  Attribute array_attribute(const Range& values) {
    ArrayAttr elements;
    elements.reserve(std::size(values));
    for (const auto& value : values) {
      elements.push_back(attribute(static_cast<Element>(value)));
    }
    return attribute(std::move(elements));
  }

  /// This context's one `T`, made from `T(Context&)` on first use. Higher layers keep their tables
  /// here, so that nothing is process-wide.
  template <class T>
  T& extension() {
    // Its address identifies `T`. It is not const, since a linker may merge equal constants.
    static char own_key = 0;
    for (const auto& [key, object] : extensions_) {
      if (key == &own_key) return *static_cast<T*>(object.get());
    }
    // Out of line, so that the search above, which every op goes through, stays small.
    const auto make = [](Context& context) -> std::shared_ptr<void> {
      return std::make_shared<T>(context);
    };
    return *static_cast<T*>(add_extension(&own_key, make));
  }

 private:
  struct Tables;

  void* add_extension(const void* key, std::shared_ptr<void> (*make)(Context&));

  std::unique_ptr<Tables> tables_;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> extensions_;
};

}  // namespace pirkit
