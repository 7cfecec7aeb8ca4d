#pragma once

#include <string>
#include <string_view>

#include "model/view/diagram.h"

namespace pirkit::view {

/// page.html, filled in with `svg`, the picture of `diagram`, and with the details of each box.
std::string to_page(const Diagram& diagram, std::string_view svg, std::string_view title);

/// The text of page.html, which cmake/EmbedPage.cmake puts in the library.
std::string_view page_template();

}  // namespace pirkit::view
