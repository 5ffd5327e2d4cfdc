case $1 in
  /*) message=$1 ;;
  *) message=$PWD/$1 ;;
esac
if adopted; then
  judge check --message "$message"
fi
