is_program() {
  [ -f "$1" ] && [ -x "$1" ] && pdks=$1
}

# Sets $pdks for the project in the folder $1. A desktop client's PATH is bare, so there is more to try.
find_pdks() {
  folders=$PATH:
  while [ -n "$folders" ]; do
    is_program "${folders%%:*}/pdks" && return
    folders=${folders#*:}
  done
  clone=$1/.git main=$1
  if [ ! -d "$clone" ]; then
    clone=$(git -C "$1" rev-parse --path-format=absolute --git-common-dir 2>/dev/null) || clone=/dev/null
    main=$clone/../$(unset GIT_DIR GIT_WORK_TREE && git -C "$1" rev-parse --show-prefix 2>/dev/null)
  fi
  # `pdks init` leaves a script here, whose second line names the pdks that ran it.
  remembered=
  [ -r "$clone/pdks/bin/pdks" ] && { read -r _ && read -r remembered; } <"$clone/pdks/bin/pdks"
  for place in "${remembered#?}" "$1/.venv/bin/pdks" "$1/venv/bin/pdks" "$main/.venv/bin/pdks" "$main/venv/bin/pdks"; do
    is_program "$place" && return
  done
  is_program "$HOME/.local/bin/pdks"
}
