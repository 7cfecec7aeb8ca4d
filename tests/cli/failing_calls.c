// Preloaded into the command, this spoils its Nth call that writes, syncs or renames a file.
// FAULT is "MODE N": the call fails `once`, it and all later ones fail (`always`), or the process
// gets SIGINT (`interrupt`), SIGTERM (`terminate`) or SIGKILL (`kill`) there.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fails(void) {
  static long calls = 0;
  const char* fault = getenv("FAULT");
  const long spoiled = strtol(strchr(fault, ' '), NULL, 10);
  ++calls;
  if (calls == spoiled && strstr(fault, "interrupt")) raise(SIGINT);
  if (calls == spoiled && strstr(fault, "terminate")) raise(SIGTERM);
  if (calls == spoiled && strstr(fault, "kill")) raise(SIGKILL);
  errno = ENOSPC;
  return strstr(fault, "always") ? calls >= spoiled : calls == spoiled && strstr(fault, "once");
}

ssize_t write(int file, const void* bytes, size_t count) {
  if (file > STDERR_FILENO && fails()) return -1;
  return ((typeof(write)*)dlsym(RTLD_NEXT, "write"))(file, bytes, count);
}

int fsync(int file) {
  return fails() ? -1 : ((typeof(fsync)*)dlsym(RTLD_NEXT, "fsync"))(file);
}

int rename(const char* from, const char* to) {
  return fails() ? -1 : ((typeof(rename)*)dlsym(RTLD_NEXT, "rename"))(from, to);
}
