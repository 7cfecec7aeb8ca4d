#pragma once

#include <cstdint>
#include <exception>
#include <string>

namespace pirkit {

enum class ErrorKind : std::uint8_t {
  Io,             ///< A file cannot be read or written.
  Format,         ///< The bytes are not what their format allows, or are past a limit.
  Invalid,        ///< The program breaks a rule of the IR, or an edit would make it do so.
  Unconvertible,  ///< The program is sound, but the target cannot express it.
  Usage,          ///< The options make no sense, whatever the model.
  Internal,       ///< A bug in pirkit. It is never reported as a fault of the model.
};

/// The one exception that the library throws. It reads "file: place: cause"; the code that throws
/// knows the cause, and the layers that it passes through add what they know.
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string cause, std::string place = {}, std::string file = {});

  ErrorKind kind() const { return kind_; }
  const std::string& cause() const { return cause_; }
  const std::string& place() const { return place_; }
  const std::string& file() const { return file_; }
  const char* what() const noexcept override { return message_.c_str(); }

  /// Each fills its field only if it is empty, since the innermost layer is the most precise.
  void add_place(std::string place);
  void add_file(std::string file);

 private:
  void compose_message();

  ErrorKind kind_;
  std::string cause_;
  std::string place_;
  std::string file_;
  std::string message_;
};

}  // namespace pirkit
