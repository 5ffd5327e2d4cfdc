"""`python bench/line_coverage.py [PYTEST ARGUMENTS]`: the lines that the tests run, in child processes too.

It installs the checkout in a throw-away environment. There a .pth file starts coverage in every Python process, also
in those whose variables a test has cleared. Python 3.14 or later measures at little cost.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = """\
[run]
source_dirs = {root}/covenant
data_file = {folder}/data/lines
parallel = true
patch = _exit, execv
disable_warnings = no-data-collected, module-not-measured, already-imported
[report]
show_missing = true
skip_covered = true
precision = 1
fail_under = 95
"""
STARTER = "import coverage; coverage.Coverage(config_file={settings!r}, auto_data=True).start()\n"


def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        programs = Path(folder, "venv/bin")
        venv.create(programs.parent, with_pip=True, symlinks=True)
        subprocess.run([programs / "pip", "install", "-q", "coverage>=7.10", "-e", f"{ROOT}[dev]"], check=True)
        settings = Path(folder, "coverage.ini")
        settings.write_text(SETTINGS.format(root=ROOT, folder=folder))
        [packages] = programs.parent.glob("lib/*/site-packages")
        starter = packages / "start_coverage.pth"
        starter.write_text(STARTER.format(settings=str(settings)))

        subprocess.run([programs / "pytest", "-n", "auto", *arguments], cwd=ROOT)
        starter.unlink()
        subprocess.run([programs / "coverage", "combine", "--quiet", "--rcfile", settings], check=True)
        return subprocess.run([programs / "coverage", "report", "--rcfile", settings], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
