#include "pirkit/model/view.h"

#include "commands.h"
#include "progress.h"
#include "support/format.h"
#include "support/paths.h"
#include "terminal.h"

namespace pirkit::cli {

int view(const Request& request) {
  // Bad usage is reported before anything is read.
  picture_format_for_path(request.other);
  const Model model = load_program(request);
  {
    const Progress progress("drawing");
    save_picture(model, request.other, [](std::uint64_t) { stop_if_interrupted(); },
                 {.surgery = request.save.surgery, .unfold = request.shows_all});
  }
  if (!request.quiet) show(strformat("wrote {}\n", to_utf8(request.other)));
  return kDone;
}

}  // namespace pirkit::cli
