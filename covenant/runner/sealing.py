"""Making a project read-only for one command, where the system lets a user do that."""

import os
import shutil
import subprocess

from covenant.git.project import Project

# Runs as the root of a namespace of its own, and returns to the user's ids before it starts the command.
_SCRIPT = """
unshare=$1 mount=$2 user=$3 group=$4; shift 4
while [ "$1" != -- ]; do
  "$mount" --rbind "$1" "$1" && "$mount" -o remount,bind,ro "$1" || exit
  shift
done
shift
cd "$(pwd -P)" && exec "$unshare" --map-user="$user" --map-group="$group" -- "$@"
"""


def seal(project: Project) -> list[str]:
    """The words to put before a command. There are none on a system without mount namespaces for users."""
    unshare, mount = shutil.which("unshare"), shutil.which("mount")  # A hook's own PATH may lack them.
    if unshare is None or mount is None:
        return []
    if os.stat(project.root).st_uid != os.getuid():  # In a namespace, root could not read another user's files.
        return []
    folders = [project.root]
    if project.repository:
        folders = [*project.repository.work_trees(), project.repository.common_dir]
    folders = [folder for folder in folders if os.path.isdir(folder)]
    arguments = [unshare, mount, str(os.getuid()), str(os.getgid()), *folders, "--"]
    words = [unshare, "--map-root-user", "--mount", "/bin/sh", "-c", _SCRIPT, "sh", *arguments]
    trial = subprocess.run([*words, "test", "!", "-w", project.root], cwd="/", capture_output=True)
    return words if trial.returncode == 0 else []
