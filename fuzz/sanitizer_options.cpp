// The sanitizers call these for their defaults, which ASAN_OPTIONS and UBSAN_OPTIONS override.

// Recording the stack of each allocation would take more time than the code under test.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {  // NOLINT
  return "malloc_context_size=0:quarantine_size_mb=32";
}

extern "C" [[gnu::visibility("default")]] const char* __ubsan_default_options() {  // NOLINT
  return "halt_on_error=1:print_stacktrace=1";
}
