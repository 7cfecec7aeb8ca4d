#pragma once

#include "pirkit/ops/interface.h"
#include "pirkit/passes/surgery.h"

namespace pirkit {

/// Makes `input` take an image, which the program then prepares itself.
void take_image(const Port& input, const Surgery::Image& image);

/// `dims` in the order of the axes of `input`. Its user may have given them in that of the image.
std::vector<std::string> in_layout_of(const Port& input, const Surgery::Image& image,
                                      std::vector<std::string> dims);

}  // namespace pirkit
