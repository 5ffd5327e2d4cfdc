@COMMAND@ || exit
