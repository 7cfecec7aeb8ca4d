# For a tag such as v0.2.0: builds every download, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  MACOSX_DEPLOYMENT_TARGET: "14.0"  # The first whose C++ library has std::pmr.

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build and test the wheels
        run: |
          python -m pip install cibuildwheel
          python -m cibuildwheel --output-dir dist
      - name: Build and try the command
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DPIRKIT_PINNED_DEPENDENCIES=ON \
            -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded
          cmake --build build --config Release --parallel 4 --target pirkit-cli
          cmake --install build --config Release --component command --prefix package
          package/bin/pirkit convert examples/classifier out/model.onnx
          cd package
          cmake -E tar cf "../dist/pirkit-$RUNNER_OS-$RUNNER_ARCH.zip" --format=zip .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          make web
          mkdir dist
          cd build-web/site
          zip -r ../../dist/pirkit-web.zip .
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [native, web]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
