// What libarchive may count on: standard C, zlib, and either Windows or POSIX.
#pragma once

#include <stdint.h>

#define __LIBARCHIVE_CONFIG_H_INCLUDED 1

#define HAVE_CTYPE_H 1
#define HAVE_ERRNO_H 1
#define HAVE_FCNTL_H 1
#define HAVE_INTTYPES_H 1
#define HAVE_LIMITS_H 1
#define HAVE_LOCALE_H 1
#define HAVE_STDARG_H 1
#define HAVE_STDINT_H 1
#define HAVE_STDLIB_H 1
#define HAVE_STRING_H 1
#define HAVE_SYS_STAT_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_TIME_H 1
#define HAVE_WCHAR_H 1
#define HAVE_ZLIB_H 1
#define HAVE_EILSEQ 1
#define HAVE_MBRTOWC 1
#define HAVE_MEMMOVE 1
#define HAVE_WCHAR_T 1
#define HAVE_WCRTOMB 1
#define HAVE_WCSCMP 1
#define HAVE_WCSCPY 1
#define HAVE_WCSLEN 1
#define HAVE_WMEMCMP 1
#define HAVE_WMEMCPY 1
#define HAVE_WMEMMOVE 1
#define HAVE_DECL_INT32_MAX 1
#define HAVE_DECL_INT32_MIN 1
#define HAVE_DECL_INT64_MAX 1
#define HAVE_DECL_INT64_MIN 1
#define HAVE_DECL_INTMAX_MAX 1
#define HAVE_DECL_INTMAX_MIN 1
#define HAVE_DECL_SIZE_MAX 1
#define HAVE_DECL_UINT32_MAX 1
#define HAVE_DECL_UINT64_MAX 1
#define HAVE_DECL_UINTMAX_MAX 1

#ifdef _WIN32
#define HAVE_IO_H 1
#define HAVE_WINCRYPT_H 1
#define HAVE_WINDOWS_H 1
#define gid_t short
#define id_t short
#define uid_t short
#ifdef _MSC_VER
#define mode_t unsigned short
#define pid_t int
#define ssize_t intptr_t
#else
#define HAVE_DECL_SSIZE_MAX 1
#endif
#else
#define HAVE_LANGINFO_H 1
#define HAVE_NL_LANGINFO 1
#define HAVE_PTHREAD_H 1
#define HAVE_UNISTD_H 1
#define HAVE_DECL_SSIZE_MAX 1
#define HAVE_MKSTEMP 1
#define HAVE_FCNTL 1
#define HAVE_SYS_TIME_H 1
#endif

#ifdef __linux__
#define MAJOR_IN_SYSMACROS 1
#endif
