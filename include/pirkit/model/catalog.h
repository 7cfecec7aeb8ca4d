#pragma once

// What the op records say about each op and each target: what `pirkit ops` shows.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pirkit/ir/context.h"
#include "pirkit/model/options.h"

namespace pirkit {

/// How an op gets to a target. Its attributes and dtypes may still stand in the way.
enum class Reach : std::uint8_t {
  None,
  Direct,
  /// It is rewritten into other ops. Which ones depends on its operands and attributes, and the
  /// target may lack those too.
  ThroughOtherOps,
};

struct CatalogEntry {
  std::string name;                       ///< With its dialect.
  std::vector<std::string> legacy_names;  ///< The legacy ops that translate to it.
  std::map<Target, Reach> targets;
  std::optional<int> lowest_opset;  ///< From which ONNX has it directly.
};

using Catalog = std::vector<CatalogEntry>;

/// Each op that has a record, by name. An in-place form such as `relu_` goes with `relu`.
Catalog catalog_of(Context& context);

std::string catalog_text(const Catalog& catalog);
std::string catalog_json(const Catalog& catalog);

}  // namespace pirkit
