import os
import sys

if sys.path[0] == os.getcwd():  # `python -m` puts it first, where a project's modules would replace ours.
    del sys.path[0]

from covenant.cli.main import main

main()
