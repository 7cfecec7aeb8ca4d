#include "pirkit/model/view.h"

#include "model/view/dot.h"
#include "model/view/graphviz.h"
#include "model/view/page.h"
#include "pirkit/ops/interface.h"
#include "pirkit/support/error.h"
#include "support/output_set.h"

namespace pirkit {

PictureFormat picture_format_for_path(const std::filesystem::path& path) {
  if (path.extension() == ".svg") return PictureFormat::Svg;
  if (path.extension() == ".html") return PictureFormat::Html;
  throw Error(ErrorKind::Usage, "a picture's name must end in .svg or .html", {}, path.string());
}

std::string draw_picture(const Model& model, PictureFormat format) {
  name_values(model.program());
  const view::Diagram diagram = view::diagram_of(model.program());
  std::string svg = view::run_graphviz(view::to_dot(diagram));
  if (format == PictureFormat::Svg) return svg;
  return view::to_page(diagram, svg, model.origin().program_path.filename().string());
}

void save_picture(const Model& model, const std::filesystem::path& path,
                  std::function<void(std::uint64_t)> on_progress) {
  const std::string picture = draw_picture(model, picture_format_for_path(path));
  OutputSet output(path, std::move(on_progress));
  output.file(path).write(picture);
  output.commit();
}

}  // namespace pirkit
