#include "formats/pir_json/cursor.h"

#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit::pir_json {
namespace {

/// Deeper than `limits` allow, so that the user gets our message and not that of simdjson.
constexpr std::size_t kDocumentDepth = 8 * limits::kRegionDepth;

}  // namespace

void fail_syntax(const Path& path, simdjson::error_code error) {
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) path.fail_too_deep();
  path.fail(strformat("it is not valid JSON: {}", simdjson::error_message(error)));
}

void Document::read(FunctionRef<void(Cursor&)> read_root) {
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  simdjson::ondemand::value value;
  simdjson::error_code error =
      text_.data() ? parser.allocate(text_.size(), kDocumentDepth) : simdjson::MEMALLOC;
  if (error == simdjson::SUCCESS) error = parser.iterate(text_).get(document);
  if (error == simdjson::SUCCESS) error = document.get_value().get(value);
  if (error != simdjson::SUCCESS) fail_syntax({}, error);

  Cursor root(*this, value, {});
  read_root(root);
  const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  if (!is_at_end) fail_syntax({}, simdjson::TAPE_ERROR);
}

Node Document::parse(std::string_view part, const Path& path) {
  // The rest of the document is the padding that the parser needs.
  simdjson::dom::element element;
  const simdjson::error_code error =
      part_parser_.parse(part.data(), part.size(), /*realloc_if_needed=*/false).get(element);
  if (error != simdjson::SUCCESS) fail_syntax(path, error);
  return {element, path};
}

std::string_view Cursor::text() {
  if (!text_.empty()) return text_;
  text_ = value_.raw_json_token();
  const auto take_whole = [this](auto container) {
    check(container.error());
    check(container.value_unsafe().raw_json().get(text_));
  };
  if (text_.starts_with('{')) {
    take_whole(value_.get_object());
  } else if (text_.starts_with('[')) {
    take_whole(value_.get_array());
  }
  return text_;
}

}  // namespace pirkit::pir_json
