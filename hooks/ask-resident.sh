# Has the project's resident run `$pdks "$@"`, and sets $status and $answer, its output. This starts no Python.
# If it fails, run $pdks yourself: that is handed the input, and the journal of what the resident has done.
ask_resident() {
  [ "$PDKS_RESIDENT" != 0 ] && cd -P . || return
  top=$PWD
  while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
  desk=$HOME/.local/state/pdks/resident${top:-$PWD}/%1
  terminal=''
  [ -t 2 ] && terminal=yes
  { call_resident "$@"; } 2>/dev/null || return
  answer='' line='' patience=20
  while [ $((patience -= 1)) -gt 0 ]; do
    LC_ALL=C sleep 0.1 >/dev/null 2>&1 & # The resident ends this early.
    echo "waiting $!" >&6
    wait $! 2>/dev/null
    while IFS= read -r part <&7; do
      line=$line$part
      case $line in
        working) patience=20 ;;
        'err '*) printf %b "${line#err }" >&2 ;;
        'out '*) answer=${line#out } ;;
        'exit '[02]) status=${line#exit } && return ;;
        declined | lost) break 2 ;;
      esac
      line=''
    done
    line=$line$part
  done
  [ "$patience" -gt 0 ] || rm -f "$desk/bell" "$desk/$$" "$desk/$$.in" # No later call waits for a silent resident.
  export PDKS_CALL=withdrawn
  return 1
}

call_resident() {
  [ -O "$desk/bell" ] && { read -r resident && read -r program; } <"$desk/lock" || return
  [ "$pdks" -ef "$program" ] && kill -0 "$resident" && hash cat sleep && true 3<&0 || return
  set -C
  true >"$desk/$$" >"$desk/$$.in"
  status=$?
  set +C
  [ "$status" = 0 ] || return
  exec 6>>"$desk/$$" 7<>"$desk/$$" 8<"$desk/$$.in" 9>>"$desk/$$.in"
  trap '' PIPE # Opened so, the bell never blocks, and ringing fails if nobody listens.
  { export -p && printf '\0%s' "$PWD" "$terminal" "$pdks" "$@" ''; } >&7 &&
    printf %-16s $$ 3<>"$desk/bell" >"$desk/bell" 3<&-
  status=$?
  trap - PIPE
  if [ "$status" != 0 ]; then
    rm -f "$desk/$$" "$desk/$$.in"
    return 1
  fi
  case "$1 $2" in 'hook '* | 'check --push')
    # The limit is just over the size that pdks refuses.
    { { trap '' XFSZ && ulimit -f 140000; LC_ALL=C cat <&3; echo "copied $?" >&6; } >&9 & } 3<&0
    ;;
  esac
}
