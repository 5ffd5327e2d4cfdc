#!/bin/sh
# Judges the staged change with `pdks covenant check`. Written by `pdks init git`.

folder=@FOLDER@

adopted() {
  for name in @CONFIG_NAMES@; do
    [ -e "$folder/$name" ] && return
  done
  for name in @CONFIG_NAMES@; do
    { git cat-file -e ":./$folder/$name" || git cat-file -e "HEAD:./$folder/$name"; } 2>/dev/null && return
  done
  return 1
}

if ! adopted; then
  echo "pdks: this branch has no policy, so the commit was not checked." >&2
  exit 0
fi

judge() {
  for pdks; do
    command -v "$pdks" >/dev/null || continue
    cd "./$folder" || exit 2
    exec "$pdks" covenant check
  done
}

judge pdks "$PWD/$folder/.venv/bin/pdks" "$PWD/$folder/venv/bin/pdks"
# A linked work tree seldom has an environment of its own.
main=$(git rev-parse --path-format=absolute --git-common-dir)/../$folder
judge "$main/.venv/bin/pdks" "$main/venv/bin/pdks"

echo "pdks: commit refused, because pdks is not installed. Install it on PATH or in this project's .venv." >&2
exit 2
