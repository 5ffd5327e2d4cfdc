"""No output or record repeats a secret, whichever rule reports its line."""

import json
import random
import string

import pytest

DIGITS, UPPER = string.digits, string.ascii_uppercase + string.digits
HEX, BASE62 = "0123456789abcdef", string.ascii_letters + string.digits
HEADER = "-----BEGIN RSA PRIVATE " + "KEY-----"
_random = random.Random(1)


def drawn(length, alphabet=BASE62):
    return "".join(_random.choices(alphabet, k=length))


# For each rule: what comes before the random part of a secret, and that part.
FORMATS = {
    "private-key": [
        (HEADER + "\\n", f"MII{drawn(61)}\\n{drawn(64)}\\n{drawn(20)}"),
        (HEADER + " ", f"MII{drawn(61)} {drawn(64)}"),
        ("AGE-SECRET-KEY-1", drawn(58, UPPER)),
    ],
    "cloud-key": [
        *((prefix, drawn(16, string.ascii_uppercase + "234567")) for prefix in ("AKIA", "ASIA")),
        *((name, f"{drawn(20)}/{drawn(19)}") for name in ("aws_secret_access_key = ", 'SecretAccessKey": "')),
        ("AIza", drawn(35)),
        ("GOCSPX-", drawn(28)),
        ("ya29.", drawn(180)),
        ("AccountKey=", drawn(86) + "=="),
        ("", f"{drawn(3)}8Q~{drawn(34)}"),
        *((f"do{kind}_v1_", drawn(64, HEX)) for kind in "por"),
    ],
    "service-token": [
        *((f"gh{kind}_", drawn(36)) for kind in "pousr"),
        ("github_pat_", f"{drawn(22)}_{drawn(59)}"),
        *((f"gl{kind}-", drawn(20)) for kind in ("pat", "dt", "rt", "ptt")),
        ("npm_", drawn(36)),
        ("pypi-AgE", drawn(170)),
        ("rubygems_", drawn(48, HEX)),
        ("dckr_pat_", drawn(27)),
        ("hf_", drawn(34, string.ascii_letters)),
        *((f"xox{kind}-", f"{drawn(12, DIGITS)}-{drawn(13, DIGITS)}-{drawn(24)}") for kind in "abeprs"),
        ("xapp-1-", f"{drawn(11, UPPER)}-{drawn(13, DIGITS)}-{drawn(64, HEX)}"),
        ("https://hooks.slack.com/services/", f"T{drawn(8, UPPER)}/B{drawn(10, UPPER)}/{drawn(24)}"),
        *((f"{kind}k_live_", drawn(99)) for kind in "sr"),
        ("SG.", f"{drawn(22)}.{drawn(43)}"),
        *((f"shp{kind}_", drawn(32, HEX)) for kind in ("at", "ca", "pa", "ss")),
        ("sk-", f"{drawn(20)}T3BlbkFJ{drawn(20)}"),
        *((f"sk-{kind}-", f"{drawn(40)}-{drawn(54)}") for kind in ("proj", "svcacct", "admin", "ant-api03")),
        *(("hvs.", drawn(length)) for length in (24, 95)),
    ],
}
SECRETS = [(rule, prefix, secret) for rule, formats in FORMATS.items() for prefix, secret in formats]
TEXT = "".join(f'value = "{prefix}{secret}"  # WIP\n' for _, prefix, secret in SECRETS)
QUOTING = [
    {"id": "line", "enforce": "block", "forbid": "WIP"},
    {"id": "part", "enforce": "block", "forbid": '.{12}(?="  #)'},
]


def assert_hidden(project, result, secrets=tuple(secret for _, _, secret in SECRETS)):
    records = [path.read_text(errors="replace") for path in (project.root / ".polydeukes").rglob("*") if path.is_file()]
    shown = "\n".join([result.said, *records])
    assert result.exit == 2
    for secret in secrets:
        assert not any(secret[at : at + 9] in shown for at in range(len(secret) - 8)), secret


def test_every_format_is_found_by_its_rule(project):
    project.adopt({"use": ["secrets"]})
    findings = json.loads(project.check({"tests/keys.py": TEXT}, "--format json").out)["findings"]
    expected = [(line, f"secrets/{rule}") for line, (rule, _, _) in enumerate(SECRETS, 1)]
    assert sorted((finding["line"], finding["rule"]) for finding in findings) == expected


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_every_format_is_masked(project, form):
    project.adopt({"use": ["secrets"], "disciplines": QUOTING})
    # One file for each, since text output shows only the first findings of a file.
    files = {f"keys/{number}.py": line for number, line in enumerate(TEXT.splitlines(keepends=True))}
    result = project.check(files, f"--format {form}")
    assert "[masked]" in result.said
    assert_hidden(project, result)


def test_masking_does_not_need_the_pack(project):
    project.adopt({"disciplines": QUOTING})
    assert_hidden(project, project.check({"keys.py": TEXT}, "--format json"))


def test_a_removed_line_is_masked(project):
    project.adopt({"disciplines": [{"id": "kept", "enforce": "block", "keep": "WIP"}]}, {"keys.py": TEXT})
    assert_hidden(project, project.check({"keys.py": ""}, "--format json"))


def test_the_lines_of_a_key_file_are_masked(project):
    body = [f"MII{drawn(61)}", drawn(64)]
    project.adopt({"use": ["secrets"], "disciplines": [{"id": "any", "enforce": "block", "forbid": ".+"}]})
    assert_hidden(project, project.check({"id_rsa": "\n".join([HEADER, *body, ""])}, "--format json"), body)


def test_the_answer_to_an_agent_is_masked(project):
    project.adopt({"use": ["secrets"], "disciplines": QUOTING})
    assert_hidden(project, project.agent_writes("keys.py", TEXT))


def test_a_forbidden_command_is_masked(project):
    token = drawn(36)
    project.adopt({"use": ["git-safety"]})
    result = project.hook("Bash", {"command": f"git push -f https://me:ghp_{token}@example.invalid/shop"})
    assert_hidden(project, result, [token])


# Ways to write each line of a key in code.
WRAPPINGS = [
    '    "{}\\n",\n',
    '  "{}" +\r\n',
    '    sb.append("{}\\n");\n',
    'k += "{}\\n"\n',
    "RUN echo '{}' >> key\n",
    "<line>{}</line>\n",
    '.append("{}\\n")',
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_key_in_code_is_found_and_masked(project, wrapping):
    body = [f"MII{drawn(61)}", drawn(63) + "7", drawn(22) + "=="]
    project.adopt({"use": ["secrets"], "disciplines": [{"id": "any", "forbid": ".+"}]})
    result = project.check({"key": "".join(map(wrapping.format, [HEADER, *body]))}, "--format json")
    found = [each["line"] for each in json.loads(result.out)["findings"] if each["rule"] == "secrets/private-key"]
    assert found == [1]
    assert_hidden(project, result, body)


@pytest.mark.parametrize(
    ("following", "exit_code"),
    [
        (f'"\\n",\n"lQ7{drawn(61)}\\n",', 2),
        (f'"Version: 2\\n",\n"\\n",\n"lQ7{drawn(61)}\\n",', 2),
        (f'"Proc-Type: 4,ENCRYPTED\\n",\n"{drawn(64)}\\n",', 2),
        ("body,", 0),
        ('"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\\n",', 0),
        (f'"MII{"x" * 61}\\n",', 0),
        (f'"{drawn(64, HEX)}",', 0),
        (f'"-----BEGIN CERTIFICATE-----\\n",\n"MII{drawn(61)}\\n",', 0),
    ],
    ids=range(8),
)
def test_a_header_in_a_list_is_judged_by_what_follows(project, following, exit_code):
    header = f'"{HEADER}\\n",\n'
    project.adopt({"use": ["secrets"]}, {"old": header})
    assert project.check({"old": f"{header}{following}\n"}).exit == exit_code
