#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "pirkit/ir/attribute.h"

namespace pirkit::pir_json {

/// The JSON of types and attributes. A program has few distinct ones, and each is spelled once.
class ConstantTexts {
 public:
  /// Adds to `unloadable` what the release of this version cannot read back.
  ConstantTexts(int version, std::set<std::string>& unloadable)
      : version_(version), unloadable_(unloadable) {}

  // These refuse what the format has no spelling for.
  const std::string& operator()(Type type);
  const std::string& operator()(Attribute attribute);

 private:
  void check_is_loadable(Attribute attribute);

  int version_;
  std::set<std::string>& unloadable_;
  std::unordered_map<Type, std::string> types_;
  std::unordered_map<Attribute, std::string> attributes_;
};

}  // namespace pirkit::pir_json
