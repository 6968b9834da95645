#!/usr/bin/env bash
# Checks the form of every template in a folder named templates, and lints the Lua in them.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
find "$1" \( -name '*.cl' -o -path '*/helpers*' -name '*.lua' \) -print0 | sort -z |
    xargs -0 lua5.4 "$(dirname "$0")/check_templates.lua" "$work"
cd "$work"
luacheck --quiet --config luacheckrc ./*.cl
