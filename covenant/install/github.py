"""`pdks init github`: a workflow that judges each pull request."""

import os
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from covenant.hosts.settings import WORKFLOW
from covenant.install.plan import InstallPlan, template, yaml_text
from covenant.install.released import is_earlier_workflow
from covenant.policy.discovery import CONFIG_NAMES

_NO_SOURCE = "URL-OF-PDKS"


class _Archive(msgspec.Struct, frozen=True):
    hashes: dict[str, str] = {}


class _GitSource(msgspec.Struct, frozen=True):
    vcs: str
    commit_id: str


class DirectUrl(msgspec.Struct, frozen=True):
    """Where a package was installed from, as its `direct_url.json` says."""

    url: str = ""
    archive_info: _Archive = _Archive()
    vcs_info: _GitSource | None = None
    subdirectory: str | None = None


def wire_github(plan: InstallPlan) -> None:
    origin = _origin()
    source = remote_source(origin)
    folder = yaml_text(plan.folder())
    workflow = template("hooks", "github-workflow.yml", source=source or _NO_SOURCE, folder=folder)
    repository = plan.need_repository()
    path = Path(repository.top, WORKFLOW)
    found = plan.read(path)
    is_outdated = is_earlier_workflow(found, plan.folder())
    if is_outdated:
        plan.write(path, workflow.encode(errors="surrogateescape"))
    else:
        plan.create(path, workflow)
    has_adopted = any(repository.ask("cat-file", "-t", f"HEAD:./{plan.folder()}/{name}") for name in CONFIG_NAMES)
    if has_adopted and (found is None or is_outdated):
        plan.next_steps.append(
            f"If the policy protects {WORKFLOW}, commit it from a terminal and type the witness token at the prompt, "
            "or run `pdks approve` once the commit is refused."
        )
    named = re.findall(r"^\s*working-directory:(.*)", os.fsdecode(plan.read(path) or b""), re.MULTILINE)
    if named and not {plan.folder(), folder.strip('"')} & {each.strip(" \r\"'") for each in named}:
        plan.next_steps.append(
            f"Pull requests are not gated yet: {WORKFLOW} checks another folder's policy. Repeat its last step with "
            f"`working-directory: {folder}`."
        )
    if _NO_SOURCE.encode() in (plan.read(path) or b""):
        plan.next_steps.append(
            f"In {WORKFLOW}, replace {_NO_SOURCE} with a URL from which pip can install pdks, such as "
            "git+https://HOST/PATH@COMMIT. The workflow fails until then."
        )
        plan.reminders.append("The repository variable PDKS_SOURCE can hold that URL too, but not for a fork.")
    elif origin.url.startswith("ssh:") and (found is None or is_outdated):
        plan.next_steps.append(f"A runner has no SSH key, so the workflow installs {source}. Check that it is public.")
    plan.reminders.append(
        "Make `pdks` a required check, and require a code owner's review for .github/. Without both, a pull request "
        "can edit the workflow away: see `pdks docs ci`."
    )


def remote_source(origin: DirectUrl) -> str | None:
    """What pip needs to install this very version. None if only this machine can."""
    url = urlsplit(origin.url)
    if url.scheme not in ("https", "ssh") or url.hostname in (None, "localhost", "127.0.0.1", "::1") or url.query:
        return None
    url = url._replace(netloc=url.netloc.rpartition("@")[2])  # A user name may be a token.
    if url.scheme == "ssh":
        url = url._replace(scheme="https", netloc=re.sub(r":\d*$", "", url.netloc))
    source = url.geturl()
    if origin.vcs_info:
        source = f"{origin.vcs_info.vcs}+{source}@{origin.vcs_info.commit_id}"
    options = dict(origin.archive_info.hashes)
    if origin.subdirectory:
        options["subdirectory"] = origin.subdirectory
    if options:
        source += "#" + "&".join(f"{key}={value}" for key, value in options.items())
    return source.replace("'", "%27")


def _origin() -> DirectUrl:
    try:
        text = metadata.distribution("pdks-covenant").read_text("direct_url.json")
        return msgspec.json.decode(text or "{}", type=DirectUrl)
    except (metadata.PackageNotFoundError, msgspec.DecodeError):
        return DirectUrl()
