#pragma once

#include <string>
#include <string_view>

#include "model/view/sheets.h"

namespace pirkit::view {

/// page.html, filled in with `svg`, the pictures of `sheets`, and with the details of each box.
std::string to_page(const Diagram& diagram, const std::vector<Sheet>& sheets, std::string_view svg,
                    std::string_view title);

/// The text of page.html, which cmake/EmbedText.cmake puts in the library.
std::string_view page_template();

}  // namespace pirkit::view
