#include "pirkit/support/error.h"

#include <utility>

namespace pirkit {

Error::Error(ErrorKind kind, std::string cause, std::string place, std::string file)
    : kind_(kind), cause_(std::move(cause)), place_(std::move(place)), file_(std::move(file)) {
  compose_message();
}

void Error::add_place(std::string place) {
  if (!place_.empty()) return;
  place_ = std::move(place);
  compose_message();
}

void Error::add_file(std::string file) {
  if (!file_.empty()) return;
  file_ = std::move(file);
  compose_message();
}

void Error::compose_message() {
  message_.clear();
  if (!file_.empty()) message_ += file_ + ": ";
  if (!place_.empty()) message_ += place_ + ": ";
  message_ += cause_;
}

}  // namespace pirkit
