#include "pirkit/diff.h"

#include "commands.h"
#include "pirkit/support/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "terminal.h"

namespace pirkit::cli {
namespace {

/// A model that comes without its weights still has a program to compare.
Model load_what_is_there(const std::filesystem::path& source, Request request,
                         const std::shared_ptr<Context>& context) {
  try {
    return load(source, request, context);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Io) throw;
  }
  request.load.program_only = true;
  Model model = load(source, request, context);
  tell("note", to_utf8(source) + " has no weights that can be read, so only programs are compared");
  return model;
}

}  // namespace

int diff(const Request& request) {
  const std::shared_ptr<Context> context = context_for(request);
  const Model before = load_what_is_there(request.source, request, context);
  const Model after = load_what_is_there(request.other, request, context);
  std::vector<Difference> differences = pirkit::diff(before.program(), after.program());
  if (!request.quiet && !differences.empty()) {
    show(summarize(differences, before.program(), after.program()) + '\n');
  }
  if (!request.shows_all) {
    std::erase_if(differences,
                  [](const Difference& each) { return each.minor != Difference::Minor::No; });
  }
  if (!request.quiet) {
    for (const Difference& difference : differences) {
      show(difference.description + '\n');
    }
    show(differences.empty() ? "no differences\n"
                             : count_of(differences.size(), "difference") + '\n');
  }
  return differences.empty() ? kDone : kDifferent;
}

}  // namespace pirkit::cli
