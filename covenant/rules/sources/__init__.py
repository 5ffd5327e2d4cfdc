"""Sources: what a pipeline can open with. A new one is a subclass of `Source` in a file here, and a row below."""

from covenant.rules.sources import (
    calls,
    code,
    commits,
    complaints,
    declared,
    differing,
    existing,
    files,
    lowered,
    misfits,
    missing_keys,
    partners,
    secrets,
    transcript,
    unlisted,
    untested,
    within,
)

AnySource = (
    declared.PathSource
    | declared.SideSource
    | declared.StateSource
    | declared.ChangesSource
    | declared.CommandSource
    | declared.ActorSource
    | declared.BoundFileSource
    | declared.SidecarSource
    | transcript.TranscriptSource
    # Only short rules compile to these.
    | calls.DefaultBranchSource
    | calls.HandEditSource
    | calls.LostWorkSource
    | calls.ReadsSource
    | calls.ToolSource
    | calls.UnreadSource
    | commits.BranchFaultsSource
    | commits.MessageFaultsSource
    | complaints.ComplaintsSource
    | differing.DifferingSource
    | code.CodeSource
    | within.WithinSource
    | existing.ExistingSource
    | files.CreatedSource
    | files.ExcessSource
    | files.LackSource
    | misfits.MisfitsSource
    | lowered.LoweredSource
    | missing_keys.MissingKeysSource
    | partners.MissingPartnerSource
    | secrets.SecretsSource
    | unlisted.UnlistedSource
    | untested.UntestedSource
)
