#pragma once

#include <string>

#include "pirkit/model/model.h"

namespace pirkit {

/// What `pirkit info` shows: format, writer, inputs, outputs, parameters and op counts.
std::string summary_text(const Model& model);
std::string summary_json(const Model& model);

}  // namespace pirkit
