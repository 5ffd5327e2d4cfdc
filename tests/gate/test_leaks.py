"""Nothing that pdks shows or leaves behind gives a secret away, or commands a CI runner."""

import json
import os
import random
import re
import stat
import string

import pytest

from covenant.core.files import write_atomically
from covenant.core.scratch import remove_leftovers, scratch_folder

BASE62 = string.ascii_letters + string.digits
NAMES = ["password", "DB_PASSWORD", "clientSecret", "api_key", "AUTH_TOKEN", "secret-key", "key"]
SURROUNDINGS = {
    ".env": ["{name}={secret}", "export {name}='{secret}'", "URL=postgres://app:{secret}@db/shop"],
    ".py": [
        '{name} = "{secret}"',
        "connect({name}='{secret}', retries=3)",
        'get("https://x.invalid/?{name}={secret}")',
    ],
    ".yml": ["  {name}: {secret}", '  - "{name}={secret}"', "  remote: https://me:{secret}@x.invalid/shop"],
    ".json": ['{{"a": 1, "{name}": "{secret}"}}', '{{"pad": "' + "word " * 900 + '", "{name}":"{secret}"}}'],
    ".xml": ['<add key="{name}" value="{secret}"/>'],
    ".sh": ["deploy --{name} {secret}", "curl -H 'Authorization: Bearer {secret}' x.invalid"],
    ".csv": ["me,{key_id},{aws_secret}", "{aws_secret};{key_id}", "{token} {name}: {secret}"],
}
COMMANDS = [
    "git push -f https://me:{secret}@x.invalid/shop",
    "API_TOKEN={secret} git push -f",
    "git push -f; deploy --{name}={secret}",
    "git push -f; curl -u me:{secret} x.invalid -o vault/a",
    "deploy --{name}={secret} https://me:{secret}@x.invalid/vault/a > vault/b",
    "python3 -c \"open('vault/a', 'w').write('{name}={secret}')\"",
    "echo '{name}={secret}' > sub.env",
]


def forbidding(name, *steps):
    """A declaration that every item of the steps breaks."""
    relation = {"id": "none", "relation": {"op": "empty", "of": "found"}, "message": "{key} {value}"}
    extract = {"found": [{"op": "source", "of": "post"}, *steps]}
    declare = {"mechanism": "naming", "supply": {"post": "empty"}, "extract": extract, "relate": [relation]}
    declare["scope"] = {"source": "target.path", "include": [r"\.env$"]}
    return {"id": name, "enforce": "block", "declare": declare}


CONFIG = {
    "use": ["secrets", "git-safety"],
    "protectedPaths": ["vault"],
    "disciplines": [
        {"id": "line", "enforce": "block", "forbid": "WIP"},
        {"id": "part", "forbid": r"\w{10}(?=\W+(?:#|$))"},
        {"id": "across-lines", "forbid": "(?m:[^]+)"},
        {"id": "kept", "keep": "WIP"},
        forbidding("whole-file"),
        forbidding("matching-file", {"op": "matches", "re": "WIP"}),
    ],
}


class Planter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.secrets = []

    def draw(self, length, alphabet=BASE62):
        self.secrets.append("".join(self.random.choices(alphabet, k=length - 1)) + "7")
        return self.secrets[-1]

    def fill(self, template):
        return template.format(
            name=self.random.choice(NAMES),
            secret=self.draw(self.random.randint(10, 30)),
            key_id="AKIA" + self.draw(16, string.ascii_uppercase),
            aws_secret=self.draw(40, BASE62 + "+/"),
            token="ghp_" + self.draw(36),
        )

    def files(self):
        every = [(suffix, template) for suffix, templates in SURROUNDINGS.items() for template in templates]
        planted = {f"f{number}{suffix}": f"{self.fill(line)} # WIP\n" for number, (suffix, line) in enumerate(every)}
        # Nothing marks these as secrets, so they are safe only if no finding quotes more than its own line.
        return planted | {"plain.env": f"# WIP\nunnamed {self.draw(12)} and so on\n"}

    def found_in(self, text):
        pieces = {each[at : at + 7] for each in self.secrets for at in range(len(each) - 6)}
        return [text[max(text.index(piece) - 80, 0) :][:160] for piece in pieces if piece in text]


def written_by_pdks(project):
    folders = [
        project.root / ".polydeukes",
        project.root / ".git/pdks",
        project.folder / "home",
        project.folder / "tmp",
    ]
    return "\n".join(path.read_text("latin-1") for folder in folders for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("seed", range(2))
def test_planted_secrets_reach_no_output_and_no_record(project, seed):
    planter = Planter(seed)
    project.adopt(CONFIG)
    project.write(planter.files())
    results = [project.run("pdks covenant check --worktree")]
    results += [project.check(options=f"--format {form}") for form in ("text", "json", "sarif", "github")]
    assert [result.exit for result in results] == [2] * 5
    audits = ["why", "why --format json", "log -n 0", "log --format json -n 0", "log --open", "report --html ../tmp/r"]
    results += [project.run(f"pdks {audit}") for audit in audits]
    project.commit(message=planter.fill("set {name}={secret}"))
    results += [project.run("pdks replay"), project.run("git rm -q f*; pdks covenant check")]
    assert all("[masked]" in result.said for result in results if "from 20" not in result.out)

    refused = [project.hook("Bash", {"command": planter.fill(command)}) for command in COMMANDS]
    refused.append(project.agent_writes("new.env", planter.fill("{name}={secret} # WIP\n")))
    refused.append(project.run(planter.fill("pdks covenant check --range https://me:{secret}@x.invalid..{token}")))
    project.write({"polydeukes.config.yaml": planter.fill("extends: ['https://me:{secret}@x.invalid', {token}]\n")})
    refused.append(project.check())
    assert [result.exit for result in refused] == [2] * len(refused)

    assert planter.found_in("\n".join(result.said for result in results + refused)) == []
    assert planter.found_in(written_by_pdks(project)) == []


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ("KEY_ID = '§'  # mine", "KEY_ID = [masked]"),
        ('{"user": "me", "accessKeyId": "§"}', "accessKeyId = [masked]"),
        ("  s3_key: §", "s3_key = [masked]"),
        ("me,§,other", "[masked]"),
        ("swordfish:§", "[masked]"),
        ("q7Lw2Zt9Rk4H=§", "[masked]"),
    ],
)
def test_the_secrets_pack_quotes_only_the_name(project, line, quoted):
    project.adopt({"use": ["secrets"]})
    result = project.check({"a": line.replace("§", "AKIA" + "Q7LW2ZT5RK4HN6VD")}, "--format json")
    assert [each["message"] for each in json.loads(result.out)["findings"]] == [f"adds a secret (aws-key-id): {quoted}"]


@pytest.mark.parametrize(
    "steps",
    [[], [{"op": "json"}], [{"op": "json"}, {"op": "select", "path": "db.password"}]],
    ids=["text", "parsed", "member"],
)
def test_a_document_is_no_evidence(project, steps):
    project.adopt({"disciplines": [forbidding("r", *steps)]})
    result = project.check({"a.env": '{"db": {"password": "swordfish"}, "other": "marlin"}'})
    assert result.exit == 2
    assert not re.search("swordfish|marlin", result.said + written_by_pdks(project))


def test_logs_become_private_whatever_they_were(project):
    project.adopt({"disciplines": [{"id": "r", "forbid": "WIP"}]})
    project.sh("umask 022; mkdir .polydeukes; cd .polydeukes; touch roi.log roi.log.3 roi.log.decisions.1")
    project.sh("umask 022; echo WIP > a; git add a; pdks covenant check")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (project.root / ".polydeukes").iterdir()] == [0o600] * 4


def test_no_output_holds_a_command_for_a_ci_runner(project):
    line = "WIP ##[error]a ##vso[task.complete]b"
    project.adopt({"disciplines": [{"id": "r", "forbid": "WIP", "why": "##[group]"}]})
    project.write({" ::error::a": line})
    checks = ["covenant check", "covenant check --format json", "why", "log", "log --open", "brief", "replay"]
    for command in checks:
        said = project.run(f"git add -A; pdks {command}; git commit -qm '::stop-commands::x'; git reset -q HEAD~").said
        assert said and not re.search(r"(?m)^\s*::|##\w*\[", said), command
    assert line in json.loads(project.check(options="--format json").out)["findings"][0]["message"]
    (annotation,) = project.check(options="--format github").out.splitlines()
    assert annotation.startswith("::warning ") and "##[" not in annotation


def test_a_later_run_removes_the_copies_of_a_killed_one(project):
    project.adopt({"use": ["secrets"]}, {".gitattributes": "*.slow filter=kill\n"})
    project.write({"a.slow": "private\n"})
    project.sh("git config filter.kill.clean 'kill -9 0'")
    project.run("pdks covenant check --worktree")
    assert list((project.folder / "tmp").iterdir())
    project.sh("git config --unset filter.kill.clean; pdks covenant check")
    assert not list((project.folder / "tmp").iterdir())


def test_only_abandoned_copies_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    abandoned, unrelated = tmp_path / f"pdks-{'a' * 16}/read-only", tmp_path / "pdks-checkout/file"
    draft, state = tmp_path / f"state/calls/.one.{'b' * 12}.tmp", tmp_path / "state/calls/one"
    link = tmp_path / f"pdks-{'c' * 16}"
    with scratch_folder() as live:
        for path in (abandoned / "file", unrelated, draft, state, f"{live}/file"):
            write_atomically(str(path), b"copy")
        abandoned.chmod(0o500)
        link.symlink_to(unrelated.parent)
        remove_leftovers(str(tmp_path / "state"))
        assert os.listdir(live) == ["file"]
    assert [path.exists() for path in (unrelated, state, abandoned.parent, draft)] == [True, True, False, False]
    assert not os.path.exists(live)


def test_doctor_masks_what_a_hook_says(project):
    project.adopt({"protectedPaths": ["vault"]})
    hook = "#!/bin/sh\necho 'cannot reach https://me:swordfish@x.invalid' >&2; exit 1\npdks covenant check\n"
    project.write({".git/hooks/pre-commit": hook})
    told = project.run("chmod +x .git/hooks/pre-commit; pdks doctor").said
    assert "https://me:[masked]@x.invalid" in told and "swordfish" not in told


@pytest.mark.parametrize("rule", [{"sameKeys": "*.yml"}, {"schema": {}, "in": "db.yml"}])
@pytest.mark.parametrize("start", ["*", "!"])
def test_a_password_that_yaml_takes_for_an_alias_or_a_tag_is_not_quoted(project, rule, start):
    project.adopt({"disciplines": [{"id": "r", **rule}]})
    assert "swordfish" not in project.check({"db.yml": f"password: {start}swordfish\n"}).said
