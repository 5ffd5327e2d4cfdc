"""`pdks init github`: a workflow that judges each pull request."""

from __future__ import annotations

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from covenant.hosts.settings import WORKFLOW
from covenant.install.plan import InstallPlan, template

_VARIABLE = "vars.PDKS_SOURCE"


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


def remote_source(origin: dict[str, Any]) -> str | None:
    """What pip needs to install this very version, given its `direct_url.json`. None if only this machine can."""
    url = urlsplit(origin.get("url", ""))
    if url.scheme not in ("https", "ssh") or url.hostname in (None, "localhost", "127.0.0.1", "::1") or url.query:
        return None
    if url.scheme == "https":  # A user name may be a token.
        url = url._replace(netloc=url.netloc.rpartition("@")[2])
    source, options = url.geturl(), dict(origin.get("archive_info", {}).get("hashes", {}))
    if version := origin.get("vcs_info"):
        source = f"{version['vcs']}+{source}@{version['commit_id']}"
    if "subdirectory" in origin:
        options["subdirectory"] = origin["subdirectory"]
    fragment = "&".join(f"{key}={value}" for key, value in options.items())
    return (f"{source}#{fragment}" if fragment else source).replace("'", "%27")


def _origin() -> dict[str, Any]:
    try:
        return dict(json.loads(metadata.distribution("pdks-covenant").read_text("direct_url.json") or "{}"))
    except (metadata.PackageNotFoundError, ValueError):
        return {}
