#include <array>
#include <atomic>

#include "support/os/files.h"
#include "support/os/process.h"
#include "support/os/windows.h"
#include "support/paths.h"

// It needs windows.h first.
#include <shellapi.h>

namespace pirkit::os {
namespace {

std::atomic<bool> has_been_interrupted = false;

BOOL WINAPI defer(DWORD event) {
  has_been_interrupted = true;
  // When the console closes, the process ends as soon as this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

std::error_code write_all(HANDLE file, std::string_view bytes) {
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    count = static_cast<DWORD>(std::min(bytes.size(), kPiece));
    if (!WriteFile(file, bytes.data(), count, &count, nullptr)) return last_error();
  }
  return {};
}

/// A file that a child process inherits, and that is deleted when it is closed.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view text = "") : file_(create()) {
    if (!file_.is_valid() || write_all(file_.get(), text)) {
      fail_system({}, "write a temporary file", last_error());
    }
    SetFilePointer(file_.get(), 0, nullptr, FILE_BEGIN);
  }

  HANDLE handle() const { return file_.get(); }

  std::string contents() const {
    DWORD size = GetFileSize(handle(), nullptr);
    std::string text(size, '\0');
    SetFilePointer(handle(), 0, nullptr, FILE_BEGIN);
    if (!ReadFile(handle(), text.data(), size, &size, nullptr)) {
      fail_system({}, "read a temporary file", last_error());
    }
    return text;
  }

 private:
  static HANDLE create() {
    std::array<wchar_t, MAX_PATH + 1> folder = {};
    std::array<wchar_t, MAX_PATH + 1> name = {};
    GetTempPathW(folder.size(), folder.data());
    GetTempFileNameW(folder.data(), L"pir", 0, name.data());
    SECURITY_ATTRIBUTES inherited = {sizeof(inherited), nullptr, TRUE};
    return CreateFileW(name.data(), GENERIC_READ | GENERIC_WRITE, 0, &inherited, CREATE_ALWAYS,
                       FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  }

  OwnedHandle file_;
};

std::wstring environment_variable(const wchar_t* name) {
  std::wstring value(GetEnvironmentVariableW(name, nullptr, 0), L'\0');
  value.resize(GetEnvironmentVariableW(name, value.data(), static_cast<DWORD>(value.size())));
  return value;
}

}  // namespace

/// The arguments of `main` are not used, since they lose characters outside the legacy code page.
std::vector<std::string> arguments(int count, char** /*of_main*/) {
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 0; wide && i < count; ++i) {
    words.push_back(to_utf8(wide[i]));
  }
  LocalFree(wide);
  return words;
}

std::optional<Path> home_folder() {
  const std::wstring home = environment_variable(L"USERPROFILE");
  return home.empty() ? std::nullopt : std::optional<Path>(home);
}

void prepare_heap() {}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

std::error_code write(Stream stream, std::string_view text) {
  if (!is_terminal(stream)) return write_all(handle_of(stream), text);
  // A console would read bytes in its own code page.
  const std::wstring wide = to_path(text).native();
  DWORD count = static_cast<DWORD>(wide.size());
  return WriteConsoleW(handle_of(stream), wide.data(), count, &count, nullptr) ? std::error_code()
                                                                               : last_error();
}

bool is_interrupted() {
  [[maybe_unused]] static const BOOL installed = SetConsoleCtrlHandler(defer, TRUE);
  return has_been_interrupted;
}

void end_if_interrupted() {
  if (has_been_interrupted) ExitProcess(STATUS_CONTROL_C_EXIT);
}

Finished run_program(std::string program, std::string argument, std::string_view input) {
  // Windows would look in the working folder first, where a download may have put anything.
  std::array<wchar_t, MAX_PATH + 1> found = {};
  if (SearchPathW(environment_variable(L"PATH").c_str(), to_path(program).c_str(), L".exe",
                  found.size(), found.data(), nullptr) == 0) {
    return {.start_error = std::make_error_code(std::errc::no_such_file_or_directory)};
  }
  const std::array<ScratchFile, 3> streams = {ScratchFile(input), ScratchFile(), ScratchFile()};
  STARTUPINFOW setup = {.cb = sizeof(setup)};
  setup.dwFlags = STARTF_USESTDHANDLES;
  setup.hStdInput = streams[0].handle();
  setup.hStdOutput = streams[1].handle();
  setup.hStdError = streams[2].handle();
  std::wstring line = to_path(program + ' ' + argument).native();
  PROCESS_INFORMATION child = {};
  if (!CreateProcessW(found.data(), line.data(), nullptr, nullptr, TRUE, CREATE_NO_WINDOW, nullptr,
                      nullptr, &setup, &child)) {
    return {.start_error = last_error()};
  }
  const OwnedHandle process(child.hProcess);
  const OwnedHandle thread(child.hThread);
  WaitForSingleObject(process.get(), INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(process.get(), &status);
  return {.has_succeeded = status == 0,
          .output = streams[1].contents(),
          .errors = streams[2].contents()};
}

std::shared_ptr<void> use_utf8_locale() {
  return nullptr;
}

}  // namespace pirkit::os
