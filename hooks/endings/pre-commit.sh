adopted && judge covenant check

# Other repositories may share this hook, and it says nothing in those.
if [ -e "$(git rev-parse --git-common-dir)/pdks/bin/pdks" ]; then
  echo "pdks: this branch has no policy, so the commit was not checked." >&2
fi
