#pragma once

#include <set>
#include <string>
#include <string_view>

#include "ir/side_table.h"
#include "pirkit/ir/attribute.h"

namespace pirkit::pir_json {

/// The JSON of types and attributes. A program has few distinct ones, and each is spelled once.
class ConstantTexts {
 public:
  /// Adds to `unloadable` what the release of this version cannot read back.
  ConstantTexts(int version, std::set<std::string>& unloadable)
      : version_(version), unloadable_(unloadable) {}

  // These refuse what the format has no spelling for. A text lasts until the next call.
  const std::string& operator()(Type type) {
    return types_[type].empty() ? learn(type) : types_[type];
  }
  const std::string& operator()(Attribute attribute) {
    return attributes_[attribute].empty() ? learn(attribute) : attributes_[attribute];
  }

 private:
  const std::string& learn(Type type);
  const std::string& learn(Attribute attribute);
  void check_is_loadable(Attribute attribute);

  int version_;
  std::set<std::string>& unloadable_;
  SideTable<std::string> types_;
  SideTable<std::string> attributes_;
};

}  // namespace pirkit::pir_json
