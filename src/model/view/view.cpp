#include "pirkit/model/view.h"

#include "model/view/dot.h"
#include "model/view/graphviz.h"
#include "model/view/page.h"
#include "pirkit/ops/interface.h"
#include "pirkit/support/error.h"
#include "support/output_set.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {

PictureFormat picture_format_for_path(const std::filesystem::path& path) {
  if (path.extension() == ".svg") return PictureFormat::Svg;
  if (path.extension() == ".html") return PictureFormat::Html;
  throw Error(ErrorKind::Usage, "a picture's name must end in .svg or .html", {}, to_utf8(path));
}

std::string draw_picture(const Model& model, PictureFormat format, const PictureOptions& options) {
  name_values(model.program());
  const Model copy = model.clone();
  apply_surgery(copy.program(), options.surgery);
  view::Diagram diagram = view::diagram_of(copy.program());
  if (options.unfold) view::name_far_values(diagram);
  const std::vector<view::Sheet> sheets =
      options.unfold ? std::vector{view::whole_sheet(diagram)} : view::folded_sheets(diagram);
  if (format == PictureFormat::Svg) {
    return view::run_graphviz(view::to_dot(diagram, sheets.front()));
  }
  const auto graph_of = [&](const view::Sheet& sheet) { return view::to_dot(diagram, sheet); };
  return view::to_page(diagram, sheets, view::run_graphviz(join(sheets, "", graph_of)),
                       to_utf8(model.origin().program_path.filename()));
}

void save_picture(const Model& model, const std::filesystem::path& path,
                  std::function<void(std::uint64_t)> on_progress, const PictureOptions& options) {
  const std::string picture = draw_picture(model, picture_format_for_path(path), options);
  OutputSet output(path, std::move(on_progress));
  output.file(path).write(picture);
  output.commit();
}

}  // namespace pirkit
