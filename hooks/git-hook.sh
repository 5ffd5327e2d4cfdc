#!/bin/sh
# Git's @HOOK@ hook, which hands the change to pdks. Written by `pdks init git`.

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

@FIND_PDKS@

judge() {
  cd "./$folder" || exit 2
  if ! find_pdks "$PWD"; then
    echo "pdks: refused, because pdks is not installed. Install it, then run pdks init in this clone." >&2
    exit 2
  fi
  ask_resident "$@" && exit "$status"
  exec "$pdks" "$@"
}

@ENDING@
