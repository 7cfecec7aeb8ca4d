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

struct CatalogEntry {
  std::string name;                                    ///< With its dialect.
  std::vector<std::string> legacy_names;               ///< The legacy ops that translate to it.
  std::vector<std::pair<std::string, Reach>> targets;  ///< Each target's name and support.
  std::optional<int> lowest_opset;  ///< The first ONNX opset that has it directly.
};

using Catalog = std::vector<CatalogEntry>;

/// Each op that has a record, by name. An in-place form such as `relu_` goes with `relu`.
Catalog catalog_of(Context& context);

std::string catalog_text(const Catalog& catalog);
std::string catalog_json(const Catalog& catalog);

}  // namespace pirkit
