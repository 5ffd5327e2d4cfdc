"""A throw-away copy of a work tree and its repository, in which a commit hook can do as it likes.

Hooks stash, reset, reformat and clean, so the copy shares nothing with the project: no file, no object, no setting.
"""

import os
import re
from pathlib import Path

from covenant.audit.doctor.copying import Copier, CopyBudget
from covenant.audit.doctor.relocation import Relocation
from covenant.git.hooks import REMEMBERED_COMMAND, remembered_command
from covenant.git.process import fields, untied_env
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.git.trees import SCRATCH_OPTIONS
from covenant.install.finding import ENVIRONMENTS
from covenant.install.hook_setup import hooks_folder
from covenant.policy.model import Policy
from covenant.runner.copies import mark_as_copy

_BRANCH = "refs/heads/pdks-doctor-probe"
_IDENTITY = ("-c", "user.name=pdks", "-c", "user.email=pdks@example.invalid")
_FILES_OF_A_TOOL_FOLDER = 100

# These describe the real repository's storage, or need what is kept in it. Included files are read already.
_UNCOPIED_SETTINGS = re.compile(
    r"(include|includeif|extensions|filter|index|maintenance)\."
    r"|core\.(bare|worktree|repositoryformatversion|fsmonitor|splitindex|sparsecheckout)"
    r"|remote\..*\.(promisor|partialclonefilter)"
)


class ProjectCopy:
    """All that was copied is committed in it, so a probe is its only change."""

    def __init__(self, project: Project, policy: Policy, folder: str, budget: CopyBudget) -> None:
        self._real = project.git
        self._prefix = project.prefix
        top = Path(folder).resolve() / Path(self._real.top).name
        top.mkdir()
        self._relocation = Relocation(self._real, str(top))
        self._copier = Copier(self._relocation, budget)
        self.git = Repository(str(top), f"{top}/.git")
        self.git.env = self._environment()
        self._make_repository()
        mark_as_copy(self.git.git_dir)
        self._copy_what_the_gate_needs(project, policy)
        self._copier.copy(self._real.top, self.git.top)
        self._commit(self._copy_history())

    @property
    def is_complete(self) -> bool:
        return self._copier.is_complete

    def stage_only(self, path: str | None) -> None:
        """Make a blank file the whole of the staged change."""
        self._run("read-tree", "--reset", "-u", "HEAD")
        if path:
            file = Path(self.git.top, self._prefix, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
            self._run("update-index", "--add", "--", self._prefix + path)

    def _run(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.git.run(*SCRATCH_OPTIONS, *args, stdin=stdin)).strip()

    def _environment(self) -> dict[str, str]:
        env = {name: self._relocation.of_setting(value) for name, value in untied_env(self._real.top).items()}
        env["PWD"] = self.git.top
        env["TMPDIR"] = os.path.dirname(self.git.top)
        return env

    def _make_repository(self) -> None:
        object_format = self._real.ask("rev-parse", "--show-object-format")
        self._run("init", "--quiet", "--template=", f"--object-format={object_format}")
        with open(f"{self.git.git_dir}/config", "ab") as config:
            for setting in fields(self._real.run("config", "--list", "-z")):
                key, has_value, value = setting.partition("\n")
                if not _UNCOPIED_SETTINGS.match(key):
                    value = self._relocation.of_setting(value) if has_value else "true"
                    config.write(os.fsencode(_config_lines(key, value)))
            config.write(b"[core]\nfsmonitor = false\n")
        for name in ("info/exclude", "info/attributes"):
            self._copier.copy(f"{self._real.common_dir}/{name}", f"{self.git.git_dir}/{name}")
        # Git expands a `~` in it, and reads a relative one from the top.
        real_hooks = os.path.realpath(hooks_folder(self._real))
        hooks = self._relocation.of_path(real_hooks) or real_hooks
        if str(hooks_folder(self.git)) != hooks:
            self._run("config", "--replace-all", "core.hooksPath", hooks)

    def _copy_what_the_gate_needs(self, project: Project, policy: Policy) -> None:
        """First, so that a small budget is enough for most hooks."""
        hooks = str(hooks_folder(self._real))
        folders = [f"{hooks}/pre-commit", hooks, *os.get_exec_path()]
        folders += [os.path.join(project.root, name) for name in policy.files]
        folders += filter(None, [remembered_command(self._real)])
        # In a linked work tree, the hook also tries the environments of the main one.
        for top in (self._real.top, os.path.dirname(self._real.common_dir)):
            for name in ENVIRONMENTS:
                folders += [f"{top}/{self._prefix}{name}/bin/pdks", f"{top}/{self._prefix}{name}/bin"]
        for source in folders:
            target = self._relocation.of_path(os.path.dirname(source))
            if os.path.isabs(source) and target and os.path.lexists(source):
                self._copier.copy(source, f"{target}/{os.path.basename(source)}", most=_FILES_OF_A_TOOL_FOLDER)
        for name in ("hooks", REMEMBERED_COMMAND):
            source = f"{self._real.common_dir}/{name}"
            self._copier.copy(source, f"{self.git.git_dir}/{name}", most=_FILES_OF_A_TOOL_FOLDER)

    def _copy_history(self) -> str | None:
        """For hooks that compare with a branch. Returns the commit to build on, if all of it fitted."""
        if self.is_complete:
            for name in ("shallow", "objects"):
                self._copier.copy(f"{self._real.common_dir}/{name}", f"{self.git.git_dir}/{name}")
        if not self.is_complete:
            return None
        updates = self._real.run(
            "for-each-ref", "--format=update %(refname) %(objectname)", "refs/heads", "refs/remotes"
        )
        self.git.start(*SCRATCH_OPTIONS, "update-ref", "--no-deref", "--stdin").finish(updates)
        head = self._real.commit("HEAD")
        return head and self.git.commit(head)

    def _commit(self, parent: str | None) -> None:
        self.git.ask(*SCRATCH_OPTIONS, "add", "-A", "--ignore-errors")
        tree = self._run("write-tree")
        parents = ["-p", parent] if parent else []
        commit = self._run(*_IDENTITY, "commit-tree", "--no-gpg-sign", "-m", "probe", *parents, tree)
        self._run("update-ref", _BRANCH, commit)
        self._run("symbolic-ref", "HEAD", _BRANCH)


def _config_lines(key: str, value: str) -> str:
    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    if subsection:
        section += f" {_quoted(subsection)}"
    return f"[{section}]\n{name} = {_quoted(value)}\n"


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
