#include "commands.h"
#include "pirkit/model/catalog.h"
#include "pirkit/ops/registry.h"
#include "support/mapped_file.h"
#include "terminal.h"

namespace pirkit::cli {

int ops(const Request& request) {
  Context context;
  for (const std::filesystem::path& file : request.load.records) {
    OpRegistry::of(context).load(std::string(map_file(file)->text()), file.string());
  }
  const Catalog catalog = catalog_of(context);
  show(request.json ? catalog_json(catalog) + '\n' : catalog_text(catalog));
  return kDone;
}

}  // namespace pirkit::cli
