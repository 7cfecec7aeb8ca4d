#!/bin/bash
# Compiles and links the command for macOS with Zig's Clang, as a check of the code. Nothing runs it.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p build-macos
for tool in cc c++ ar ranlib; do
  [[ $tool = c* ]] && target="-target aarch64-macos.14.0" || target=""
  printf '#!/bin/sh\nexec "%s" -m ziglang %s %s "$@"\n' "$PWD/.venv/bin/python" "$tool" "$target" \
    >"build-macos/zig-$tool"
  chmod +x "build-macos/zig-$tool"
done
cmake -S . -B build-macos -G Ninja -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_BUILD_TYPE=Check \
  "-DCMAKE_C_COMPILER=$PWD/build-macos/zig-cc" "-DCMAKE_CXX_COMPILER=$PWD/build-macos/zig-c++" \
  "-DCMAKE_AR=$PWD/build-macos/zig-ar" "-DCMAKE_RANLIB=$PWD/build-macos/zig-ranlib" \
  -DCMAKE_INSTALL_NAME_TOOL:FILEPATH=/bin/false \
  "-DCMAKE_C_FLAGS=-g0 -fno-sanitize=undefined" "-DCMAKE_CXX_FLAGS=-g0 -fno-sanitize=undefined"
cmake --build build-macos --target pirkit-cli
