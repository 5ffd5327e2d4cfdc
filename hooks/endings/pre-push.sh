refs=$(cat && echo .) # The dot keeps the last line's end.
if adopted; then
  printf %s "${refs%.}" | (judge check --push "$1" "$2") || exit
fi

# Git LFS uploads its files from this hook, and cannot install its own while this one is here.
if [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && git lfs version >/dev/null 2>&1; then
  printf %s "${refs%.}" | git lfs pre-push "$@"
fi
