"""`pdks init github`: a workflow that judges each pull request."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from covenant.hosts.settings import WORKFLOW
from covenant.install.plan import InstallPlan, template

_VARIABLE = "vars.PDKS_SOURCE"


class _Archive(msgspec.Struct, frozen=True):
    hashes: dict[str, str] = {}


class _Checkout(msgspec.Struct, frozen=True):
    vcs: str
    commit_id: str


class DirectUrl(msgspec.Struct, frozen=True):
    """Where a package was installed from, as its `direct_url.json` says."""

    url: str = ""
    archive_info: _Archive = _Archive()
    vcs_info: _Checkout | None = None
    subdirectory: str | None = None


def wire_github(plan: InstallPlan) -> None:
    source = remote_source(_origin())
    expression = f"{_VARIABLE} || '{source}'" if source else _VARIABLE
    workflow = template("hooks", "github-workflow.yml", source=expression, folder=json.dumps(plan.folder()))
    path = Path(plan.need_repository().top, WORKFLOW)
    plan.create(path, workflow)
    named = re.findall(r"^\s*working-directory:(.*)", os.fsdecode(plan.read(path) or b""), re.MULTILINE)
    if named and not {plan.folder(), json.dumps(plan.folder())[1:-1]} & {each.strip(" \r\"'") for each in named}:
        plan.next_steps.append(
            f"Pull requests are not gated yet: {WORKFLOW} checks another folder's policy. Repeat its last step with "
            f"`working-directory: {json.dumps(plan.folder())}`."
        )
    if not source:
        plan.next_steps.append(
            "Set the repository variable PDKS_SOURCE to a URL from which pip can install pdks, such as "
            "git+https://HOST/PATH@COMMIT. The workflow fails until then."
        )
    plan.next_steps.append(
        "Make `pdks` a required check, and require a code owner's review for .github/. Without both, a pull request "
        "can edit the workflow away: see `pdks docs ci`."
    )


def remote_source(origin: DirectUrl) -> str | None:
    """What pip needs to install this very version. None if only this machine can."""
    url = urlsplit(origin.url)
    if url.scheme not in ("https", "ssh") or url.hostname in (None, "localhost", "127.0.0.1", "::1") or url.query:
        return None
    if url.scheme == "https":  # A user name may be a token.
        url = url._replace(netloc=url.netloc.rpartition("@")[2])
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
