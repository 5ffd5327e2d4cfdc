"""The `pdks` command. It is installed as `_pdks_launcher`, so that it runs before any `covenant` is imported."""

import gc
import os
import site
import sys


def launch() -> None:
    try:
        _ignore_pythonpath()
        from covenant.resident.client import ask_resident

        ask_resident()  # If there is one, this process becomes its client and never loads the rest.
        gc.set_threshold(100_000)  # The imports that follow make many objects and no garbage.
        from covenant.cli.main import main
    except BaseException as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        print(f"pdks: could not start ({cause}); try again, or install it again", file=sys.stderr)
        sys.exit(2)
    main(as_command=True)


def _ignore_pythonpath() -> None:
    """A project's modules must not replace ours. The variable stays, for the user's own commands."""
    if not os.environ.get("PYTHONPATH"):
        return
    installed_in = os.path.dirname(os.path.abspath(__file__))
    standard_library = os.path.dirname(os.__file__)
    foreign = {os.path.abspath(entry) for entry in os.environ["PYTHONPATH"].split(os.pathsep)}
    foreign -= {installed_in, standard_library, f"{standard_library}/lib-dynload"}
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) not in foreign]
    site.addsitedir(installed_in)  # An editable install's folder may have been among them.
