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
    pdks=$(command -v "$pdks") || continue
    cd "./$folder" || exit 2
    # A resident leaves a quicker way into this pdks. It names its Python in its first line.
    quick=$HOME/.local/state/pdks/resident/start$pdks
    if [ "$PDKS_RESIDENT" != 0 ] && [ -O "$quick" ] && [ "$quick" -nt "$pdks" ] && read -r python <"$quick"; then
      "${python#?}" -IS "$quick" covenant check
      case $? in 0) exit 0 ;; 1 | 126 | 127) ;; *) exit 2 ;; esac
    fi
    exec "$pdks" covenant check
  done
}

judge pdks "$PWD/$folder/.venv/bin/pdks" "$PWD/$folder/venv/bin/pdks"
# A linked work tree seldom has an environment of its own.
main=$(git rev-parse --path-format=absolute --git-common-dir)/../$folder
judge "$main/.venv/bin/pdks" "$main/venv/bin/pdks"

echo "pdks: commit refused, because pdks is not installed. Install it on PATH or in this project's .venv." >&2
exit 2
