#pragma once

#include <string>

#include "pirkit/model/model.h"

namespace pirkit {

/// What `pirkit info` shows: format, writer, configuration, inputs, outputs, parameters and op
/// counts.
std::string summary_text(const Model& model);
std::string summary_json(const Model& model);
/// The part of that which is about the configuration.
std::string summary_json(const Configuration& configuration);

}  // namespace pirkit
