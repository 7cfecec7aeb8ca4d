#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace pirkit::os {

// For a program's `main`. The library calls none of these.

/// In UTF-8, the program's name first.
std::vector<std::string> arguments(int count, char** of_main);
std::optional<std::filesystem::path> home_folder();
/// Makes memory quicker to get, for a process that will not live long.
void prepare_heap();

enum class Stream : std::uint8_t { Output, Errors };

bool is_terminal(Stream stream);
/// Writes UTF-8 text unchanged, and flushes it.
std::error_code write(Stream stream, std::string_view text);

/// From the first call on, Ctrl-C and similar signals no longer end the process. Returns whether
/// one has arrived.
bool is_interrupted();
/// Ends the process as that interrupt would have, if there was one.
void end_if_interrupted();

// For the library.

struct Finished {
  std::error_code start_error;  ///< If it is set, the program has not run.
  bool has_succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs a program from the PATH. Neither its name nor its argument may need quoting.
Finished run_program(std::string program, std::string argument, std::string_view input);

/// While the result lives, C libraries on this thread take `char` text for UTF-8, where the system
/// has such a setting.
std::shared_ptr<void> use_utf8_locale();

}  // namespace pirkit::os
