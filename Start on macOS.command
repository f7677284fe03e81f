#!/bin/sh
# Double-click this file to start the server. Arguments go to "rollseal serve".

fail() {
  printf '%s\n' "$@" "Press Enter to close this window."
  read -r _
  exit 1
}

is_new_enough() {
  # Without Apple's developer tools, this one is a stub that offers to install them.
  if [ "$1" = /usr/bin/python3 ] && [ -x /usr/bin/xcode-select ]; then
    /usr/bin/xcode-select --print-path >/dev/null 2>&1 || return
  fi
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

# Apple's own Python is too old, and may come before a newer one on the path.
find_python() (
  IFS=:
  for folder in $PATH; do
    for python in "$folder"/python3 "$folder"/python3.[1-9][0-9]; do
      is_new_enough "$python" && printf '%s' "$python" && return
    done
  done
  return 1
)

case $0 in */*) cd "${0%/*}" || fail ;; esac
[ -f run.py ] || fail "This file needs the rest of Rollseal's folder beside it."

python=$(find_python) || fail \
  "Rollseal needs Python 3.11 or later. Get it from https://www.python.org/downloads/" \
  "Install it, and then double-click this file again."

"$python" run.py serve "$@" || fail "Rollseal has stopped. The lines above say why."
