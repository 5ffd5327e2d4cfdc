"""What the secrets pack finds and what it lets pass. Keys are drawn here, so that no file holds one."""

import base64
import json
import random
import string

import pytest

from covenant.secrets.search import confirmed, suspects

BASE62 = string.ascii_letters + string.digits
_random = random.Random(2)


def drawn(length, alphabet=BASE62):
    return "".join(_random.choices(alphabet, k=length))


def pem(body, label="PRIVATE KEY", dashes="-----"):
    return f"{dashes}BEGIN {label}{dashes[::-1]}\n{body}\n{dashes}END {label}{dashes[::-1]}\n"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


BODY = f"{drawn(64)}\n{drawn(64)}\n{drawn(20)}"
TOKEN, NPM, GOOGLE = f"ghp_{drawn(36)}", f"npm_{drawn(36)}", f"AIza{drawn(35)}"
KEY_ID, PASSWORD = "AKIA" + drawn(16, string.ascii_uppercase + "234567"), f"{drawn(15)}7"

FOUND = {
    "private-key": [
        pem(BODY),
        pem(BODY).replace("\n", "\r\n"),
        pem(BODY).replace("\n", " "),
        json.dumps(json.dumps(pem(BODY))),
        pem(f'Comment: "rsa-key"\n{BODY}', "SSH2 ENCRYPTED PRIVATE KEY", "---- "),
        pem(drawn(32, "0123456789abcdef"), "OpenVPN Static key V1"),
        pem(f"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{'A1' * 16}\n\n{BODY}", "RSA PRIVATE KEY"),
        f"Public-Lines: 1\n{drawn(64)}\nPrivate-Lines: 2\n{BODY}\nPrivate-MAC: 0\n",
        f"tls.key: {encoded(pem(BODY))}",
        f"tls.key: {encoded(encoded(pem(BODY)))}",
        "tls.key: |\n  " + base64.encodebytes(pem(BODY).encode()).decode().replace("\n", "\n  "),
    ],
    "cloud-key": [
        f"{KEY_ID},",
        f"?Credential%3D{KEY_ID}%2F",
        f"id: {encoded(KEY_ID)}",
        f"<script src='/maps?key={GOOGLE}&v=3'>",
        f"firebase: on\nGEMINI_API_KEY={GOOGLE}",
        f"apiKey: '{GOOGLE}'",
    ],
    "service-token": [
        f"<token>{NPM}</token>",
        f'"first\\n{NPM}"',
        f'"first\\nwrkaeu-eyJ{drawn(20)}.{drawn(40)}.{drawn(80)}"',
        f"?next=%2F%3Fkey%3Dwrka-eyJ{drawn(20)}.{drawn(40)}.{drawn(80)}",
        f"naïve “{NPM}”",
        f"https://me:{NPM}@registry.shop.invalid",
        f"auth: {encoded(f'me:{TOKEN}')}",
        f"sb_secret_{drawn(31)}",
        f"whsec_{drawn(32)}",
        f'DATADOG_API_KEY = "{drawn(32, BASE62.lower())}"',
        f"curl -s \\\n  -H 'Authorization: Bearer {drawn(40)}' \\\n  https://shop.invalid",
    ],
    "url-password": [
        f"postgres://shop:{PASSWORD}@db.shop.invalid/orders",
        f"redis://:{PASSWORD}@10.0.0.5:6379",
        f"mongodb+srv://shop:{PASSWORD}%21@db.example.com",
        f"jdbc:mysql://db.shop.invalid/orders?user=shop&password={PASSWORD}&ssl=true",
        f"curl -s -u 'me:{PASSWORD}' https://shop.invalid",
    ],
}
HARMLESS = [
    pem("..."),
    pem("PUT YOUR KEY HERE"),
    pem(f"{drawn(64)}\n..."),
    pem("X" * 64),
    pem(BODY, "PUBLIC KEY"),
    pem("").split("\n")[0] + '"\nparsePkcs8PrivateKeyFromEncodedStringAndCheck(body)',
    "ghp_" + string.ascii_lowercase + "0123456789",
    "ghp_" + "YourPersonalAccessTokenGoesRightHere",
    "ASIA" + "PACIFICREGIONALS",
    "ASIA" + "PACIFICEXPANSION",
    "ASIA" + "PACIFIC2019TOTAL",
    f"{drawn(30)}/{KEY_ID}/{drawn(30)}",
    f"sk_test_{drawn(24)}",
    f"TASK{drawn(32, '0123456789abcdef')}",
    "discord_client = the_name_of_a_rather_long_option",
    f"initializeApp({{apiKey: '{GOOGLE}', authDomain: 'shop.web.app'}})",
    f'"mobilesdk_app_id": "1",\n"api_key": [{{"current_key": "{GOOGLE}"}}]',
    f"VITE_FIREBASE_API_KEY={GOOGLE}",
    f"<key>API_KEY</key>\n\t<string>{GOOGLE}</string>\n<key>GCM_SENDER_ID</key>",
    *(f"postgres://shop:{PASSWORD}@{host}/app" for host in ("localhost", "127.0.0.1:5432", "db", "[::1]")),
    *(f"https://me:{word}@shop.invalid" for word in ("password", "s3cr3tP4ss", "${DB_PASS}", "<password>", "%s")),
    "https://one.invalid:8080,admin:welcome@two.invalid",
    "curl -H 'Authorization: Bearer YOUR_ACCESS_TOKEN' -u admin:password https://shop.invalid",
]


@pytest.fixture(scope="module")
def kinds():
    return lambda text: [each.kind for each in confirmed(suspects(text), "")]


@pytest.mark.parametrize(("kind", "number"), [(kind, number) for kind in FOUND for number in range(len(FOUND[kind]))])
def test_a_secret_is_found_once(kinds, kind, number):
    assert kinds(FOUND[kind][number]) == [kind]


@pytest.mark.parametrize("number", range(len(HARMLESS)))
def test_a_look_alike_passes(kinds, number):
    assert kinds(HARMLESS[number]) == []


@pytest.mark.parametrize(
    ("before", "change", "lines"),
    [
        ({"a": pem("PUT YOUR KEY HERE")}, {"a": pem(BODY)}, [1]),
        ({"a": pem(BODY)}, {"a": pem(BODY.swapcase())}, [1]),
        ({"a": f"x\nk={TOKEN}\n"}, {"a": f"x\nk=ghp_{drawn(36)}\n"}, [2]),
        ({"a": pem(BODY)}, {"a": None, "b": pem(BODY.swapcase())}, [1]),
        ({"a": "x\n" * 900}, {"a": "y\n" + "x\n" * 900 + f"é = {TOKEN}"}, [902]),
        ({"a": f"k={TOKEN}\n"}, {"a": f"x\nk={TOKEN}\ny\n"}, []),
        ({"a": f"k={TOKEN}\n"}, {"a": f"token: '{TOKEN}'\n"}, []),
        ({"a": f"k={TOKEN}\n{pem(BODY)}"}, {"a": "x\n", "b": f"{TOKEN}\n{json.dumps(pem(BODY))}"}, []),
    ],
    ids=range(8),
)
def test_a_secret_is_known_by_its_value(project, before, change, lines):
    project.adopt({"use": ["secrets"]}, before)
    findings = json.loads(project.check(change, "--format json").out)["findings"]
    assert [finding["line"] for finding in findings] == lines


def test_random_key_ids_are_not_taken_for_words():
    chance = random.Random(3)
    drawn_ids = ["".join(chance.choices(string.ascii_uppercase + "234567", k=16)) for _ in range(1000)]
    assert all(suspects(f"AKIA{each}") for each in drawn_ids)
    assert sum(not suspects(f"ASIA{each}") for each in drawn_ids) <= 10


def test_a_finding_names_the_format_and_says_to_revoke(project):
    project.adopt({"use": ["secrets"]})
    said = project.check({"a.svg": f"other = swordfish; GH={TOKEN}\n"}).said
    assert "(github-pat): GH = [masked]" in said and "revoke" in said and "rewrite" in said
    assert "swordfish" not in said


def test_an_ordinary_finding_masks_a_key_without_the_library(project):
    project.adopt({"disciplines": [{"id": "r", "enforce": "block", "forbid": "WIP"}]})
    project.write({"a": f"WIP {NPM} {encoded(NPM)}\n"})
    result = project.run("git add -A; python -X importtime -c 'from covenant.cli.main import main; main()' check")
    assert "WIP [masked] [masked]" in result.said and "kingfisher" not in result.said
