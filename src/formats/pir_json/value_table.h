#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "formats/pir_json/path.h"
#include "pirkit/ir/value.h"
#include "support/format.h"

namespace pirkit::pir_json {

/// Values by their ids in the file. Paddle counts results from 1, but any ids are allowed.
class ValueTable {
 public:
  explicit ValueTable(std::size_t file_size)
      : most_counted_(static_cast<std::int64_t>(file_size / sizeof(Slot))) {}

  /// Null if the id is not defined.
  Value* find(std::int64_t id) const {
    if (is_counted(id)) return id < std::ssize(counted_) ? counted_[id].value_or(nullptr) : nullptr;
    const auto found = others_.find(id);
    return found == others_.end() ? nullptr : found->second.value_or(nullptr);
  }

  /// Reserves `id` for a value that is yet to be made, and returns it. `path` is for errors.
  std::int64_t claim(std::int64_t id, const Path& path) {
    if (id == 0) path.fail("id 0 stands for an omitted operand, and cannot be defined");
    if (slot(id)) path.fail(strformat("duplicate id: value {} is defined twice", id));
    slot(id) = nullptr;
    return id;
  }

  void define(std::int64_t id, Value* value) { slot(id) = value; }

 private:
  /// Empty for a free id, and null for one that is claimed but not yet defined.
  using Slot = std::optional<Value*>;

  bool is_counted(std::int64_t id) const { return id > 0 && id <= most_counted_; }

  Slot& slot(std::int64_t id) {
    if (!is_counted(id)) return others_[id];
    if (id >= std::ssize(counted_)) counted_.resize(2 * id);
    return counted_[id];
  }

  // Ids up to this index a vector. Others go into a map, so that a huge id costs no huge vector.
  std::int64_t most_counted_;
  std::vector<Slot> counted_;
  std::unordered_map<std::int64_t, Slot> others_;
};

}  // namespace pirkit::pir_json
