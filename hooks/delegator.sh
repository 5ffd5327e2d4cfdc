#!/bin/sh
# Hands an agent's hook event to pdks. Written by `pdks init @HOST@`; commit it as it is.
#
# Hosts let a call run when its hook fails, so every failure here becomes a refusal. With the argument `report`, for
# the events that come after a call or around a turn, a failure only warns, and a verdict to block exits 3: a shell
# that cannot parse this file exits 2, which would hold the agent's turn for ever.

mode=$1

fail() {
  if [ "$mode" = report ]; then
    printf '{"systemMessage":"pdks %s, so the work of the agent is not being checked. %s"}\n' "$1" "$2"
    exit 0
  fi
  reason="This call was refused because the policy gate, pdks, $1. Do not work around it; tell the human: $2"
  printf '{"decision":"deny","reason":"%s","permissionDecision":"deny","permissionDecisionReason":"%s"}\n' \
    "$reason" "$reason"
  printf '%s\n' "$reason" >&2
  exit 2
}

# pdks stops itself after 20 s, or 50 s at the end of a turn. The timer is for an interpreter that hangs before that.
ask() {
  seconds=@SECONDS@
  [ "$mode" = report ] && seconds=55
  "$pdks" hook @HOST@ <&3 &
  judge=$!
  {
    trap 'kill $!; exit' TERM
    sleep "$seconds" &
    wait $! || exit
    kill -STOP "$judge" # A wrapper script must not outlive its child and report success.
    pkill -KILL -P "$judge"
    kill -KILL "$judge"
  } >/dev/null 2>&1 3<&- &
  wait "$judge" 2>/dev/null
  status=$?
  kill $! 2>/dev/null
  return "$status"
}

@FIND_PDKS@

case $0 in
  /*) root=${0%/*/hooks/*} ;;
  *) root=$PWD/${0%/*}/../.. ;;
esac
export POLYDEUKES_PROJECT_DIR="$root"

find_pdks "$root" || fail "is not installed" "Install it, then run pdks init and pdks doctor in a terminal."

if ! ask_resident hook @HOST@; then
  { answer=$(ask); } 3<&0
  status=$?
fi

case $status:$answer in
  0:) ;;
  0:*) printf '%s\n' "$answer" ;;
  2:*'{"'*)
    printf '%s\n' "$answer"
    [ "$mode" = report ] && exit 3
    exit 2
    ;;
  *)
    fail "crashed, hung or was killed (status $status)" \
      "Run pdks doctor in a terminal, and reinstall pdks if that fails."
    ;;
esac
