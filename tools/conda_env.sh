#!/bin/bash
# Prints the folder of a conda-forge environment, which it makes on first use.
# usage: conda_env.sh NAME [MICROMAMBA_OPTION...] PACKAGE...
set -euo pipefail

folder=${PIRKIT_TOOLS:-$HOME/.cache/pirkit}/$1
shift
if [ "$(cat "$folder/ready" 2>/dev/null)" != "$*" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "This step needs micromamba, to install from conda-forge: $*" >&2
    exit 1
  fi
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$folder/ready"
fi
echo "$folder"
