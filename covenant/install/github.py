"""`pdks init github`: a workflow that judges each pull request."""

from __future__ import annotations

import json
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from covenant.hosts.settings import WORKFLOW
from covenant.install.plan import Plan, template

_VARIABLE = "vars.PDKS_SOURCE"


def wire_github(plan: Plan) -> None:
    source = remote_source(_origin())
    expression = f"{_VARIABLE} || '{source}'" if source else _VARIABLE
    workflow = template("hooks", "github-workflow.yml", source=expression, folder=json.dumps(plan.folder()))
    plan.create(Path(plan.need_repository().top, WORKFLOW), workflow)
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
