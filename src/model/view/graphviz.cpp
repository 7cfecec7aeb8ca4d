#include "model/view/graphviz.h"

#include "support/format.h"
#include "support/os/process.h"
#include "support/text.h"

namespace pirkit::view {

std::string run_graphviz(std::string_view graph) {
  os::Finished dot = os::run_program("dot", "-Tsvg", graph);
  if (dot.start_error) {
    fail(ErrorKind::Io,
         "cannot run Graphviz's dot, which lays out the picture: {}; install it with "
         "apt-get install graphviz, brew install graphviz, or winget install graphviz",
         dot.start_error.message());
  }
  if (dot.has_succeeded && dot.output.find("<svg") != std::string::npos) {
    return std::move(dot.output);
  }
  fail(ErrorKind::Io, "Graphviz's dot drew no picture{}{}", dot.errors.empty() ? "" : ": ",
       printable(dot.errors.substr(0, dot.errors.find_first_of("\r\n"))));
}

}  // namespace pirkit::view
