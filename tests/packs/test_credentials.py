"""Values that could be secrets are masked, and code and wording stay readable."""

import pytest

from covenant.core.credentials import MASK, TextKind, hide_credentials, kind_of_file
from covenant.judge.masking import Mask


def shown(path, line):
    return Mask().hide([line], kind_of_file(path))[0]


# Each `§` stands for the secret.
ANY_SECRET = [
    (".env", "DB_PASSWORD=§"),
    (".env", "PGPASSWORD=§ psql"),
    (".env", "export SECRET_KEY_BASE='§'"),
    (".env", "# SMTP_PASS = §"),
    (".env", "STRIPE_KEY=§"),
    (".env", "DATABASE_URL=postgres://app:§@db:5432/shop"),
    (".env", "CACHE=redis://:§@cache"),
    (".netrc", "machine example.invalid login me password §"),
    (".npmrc", "//example.invalid/:_authToken=§"),
    ("db.yml", "  password: § # rotate"),
    ("db.yml", "  - API_TOKEN=§"),
    ("db.yml", "db: {user: me, password: §}"),
    ("db.yml", "  pw: ${DB_PASSWORD:-§}"),
    ("locales/en.yml", "  api_key: §"),
    ("app.json", '{"user":"me","clientSecret":"§","port":1}'),
    ("app.json", r'{"body":"{\"password\":\"§\"}"}'),
    ("app.json", '{"name": "DB_PASSWORD", "value": "§"}'),
    ("app.xml", "<password>§</password>"),
    ("app.xml", '<add key="Password" value="§"/>'),
    ("app.ini", "conn=Server=db;Password=§"),
    ("app.properties", "spring.datasource.password=§"),
    ("Dockerfile", "ENV API_TOKEN §"),
    ("a.py", 'password: str = "§"'),
    ("a.py", "connect(user='me', passwd=b'§')"),
    ("a.py", 'os.environ["API_TOKEN"] = "§"'),
    ("a.py", 'os.getenv("DB_PASSWORD", "§")'),
    ("a.py", 'if password == "§":'),
    ("a.py", 'connect("host=db password=§")'),
    ("a.py", "# password: §"),
    ("a.py", 'key = "§"'),
    ("a.go", 'token := "§"'),
    ("a.go", 'open("me:§@tcp(db)/shop")'),
    ("a.rb", ":secret => '§',"),
    ("A.java", 'source.setPassword("§");'),
    ("a.js", "get(`/a?token=§&page=2`)"),
    ("-", "git push https://me:§@example.invalid/shop"),
    ("-", "deploy --password § --force"),
    ("-", "deploy --api-key=§"),
    ("-", "curl -u me:§ example.invalid"),
    ("-", "curl -H 'Authorization: Bearer §' example.invalid"),
    ("-", "curl -H 'X-Api-Key: §' example.invalid"),
    ("-", "mysql -uroot -p§ shop"),
    ("-", "docker login -u me -p §"),
]


@pytest.mark.parametrize("secret", ["swordfish", "hunter2", "Zq8-vN_3x.Tk"])
def test_a_value_is_masked_and_nothing_else(secret):
    wrong = [(line, shown(path, line.replace("§", secret))) for path, line in ANY_SECRET]
    assert [pair for pair in wrong if pair[1].rstrip("}") != pair[0].replace("§", MASK).rstrip("}")] == []


@pytest.mark.parametrize(
    ("path", "line", "secret"),
    [
        ("db.yml", "password: §", "correct horse battery staple"),
        ("a.py", 'password = "§"', r"it's \"x\" y"),
        ("a.py", 'password = "§', "never closed"),
        ("a.py", "password = §", "hunter2pass"),
        (".env", "PASSWORD=§", "a;b&c(d#e"),
        (".env", "PASSWORD=§", "$uper$ecret"),
        (".env", "PASSWORD=§", "1234"),
        ("-", "git push https://me:§@example.invalid", "p@ss/w:rd"),
        ("-", "git push https://me:§@example.invalid", "p@ss"),
        ("-", "git push https://§@example.invalid", "0a1b2c3d" * 5),
        ("keys.csv", "me,§,x", "kq3Xv9Lm2Pz7Rt4Wb8Nc" + "1Hd6Jf5Sg0YaUe/Ti+Ow"),
    ],
)
def test_an_awkward_value_is_masked_whole(path, line, secret):
    assert shown(path, line.replace("§", secret)) == line.replace("§", MASK)


ORDINARY = [
    ("a.jsx", "<li key={index}>{item.name}</li>"),
    ("a.jsx", '<Row key="header" key={`row-${id}`} onKeyDown={handleKey2} />'),
    ("a.jsx", '<input type="password" name="password" placeholder="Password" />'),
    ("a.vue", '<li :key="item.id">'),
    ("a.py", "token = next(tokens)"),
    ("a.py", "sorted(x, key=len)"),
    ("a.py", "sorted(x, key=lambda row: row.created_at)"),
    ("a.py", "login(user=user, password=new_password)"),
    ("a.py", "def login(password: str, token: Token | None = None):"),
    ("a.py", "secret = settings.OAUTH2_SECRET"),
    ("a.py", 'token = os.environ["API_TOKEN"]'),
    ("a.py", 'fields = ["password", "email"]'),
    ("a.py", 'raise ValueError("bad token: expected a name")'),
    ("a.py", 'token_type = "refresh"; password = ""; max_tokens = 4096'),
    ("a.py", 'monkey = "capuchin monkey"; keyboard = "international"; bypass = "everything"'),
    ("a.py", 'headers = {"Authorization": f"Bearer {token}"}'),
    ("a.py", 'if token == "with" or key == "environments": token.markup = "linkify"'),
    ("a.py", '{"password": config.get(server, "password"), "cache_key": "shop.products.recent"}'),
    ("a.js", 'if (event.key === "Enter") return'),
    ("a.rs", "let token = Token::Identifier(name);"),
    ("ci.yml", "  token: ${{ secrets.GITHUB_TOKEN }}"),
    ("ci.yml", "  password: ${DB_PASSWORD}"),
    ("ci.yml", "  key: name"),
    ("README.md", "Set the password in the settings, then pass the token: it is needed."),
    ("README.md", "See https://example.invalid:8080/@me and ssh://git@example.invalid/shop"),
    ("locales/fr.yml", "  password: Mot de passe"),
    ("locales/de.json", '  "password": "Passwort",'),
    ("ja.json", '  "password": "パスワード",'),
    ("i18n/app.json", '  "resetToken": "Must have at least 8 characters, {name}.",'),
    ("app.json", '  "forgot_password": "Forgot your password?",'),
    ("-", "git push --force origin main"),
    ("-", "docker login --password-stdin example.invalid"),
    ("-", 'git commit --no-verify -m "fix token parsing"'),
    ("-", "deploy --token $API_TOKEN && mkdir -p dist"),
]


def test_ordinary_text_stays_as_it_is():
    assert [shown(path, line) for path, line in ORDINARY if shown(path, line) != line] == []


def test_a_part_of_a_secret_is_masked_as_it_is_in_its_line():
    texts = ["nter", "word=hu", "WIP", "password=hunter # WIP"]
    assert Mask().hide(texts, TextKind.OTHER) == [MASK, f"word={MASK}", "WIP", f"password={MASK} # WIP"]


def test_a_secret_is_masked_anywhere_on_a_long_line():
    for padding in (480, 4090, 100_000):
        line = "x " * (padding // 2) + "password=swordfish " + "y " * 9000
        part, whole = Mask().hide(["wordfish y", line])
        assert part == f"{MASK} y"
        assert "fish" not in whole and len(whole) <= 500


def test_a_message_loses_tokens_and_keeps_its_own_words():
    assert hide_credentials("no revision ghp_" + "q7Lw2Zt9Rk4H" * 3) == f"no revision ghp_{MASK}"
    plain = f"pack secrets:40: witness.token: must be a string, at {'0a1b' * 10}"
    assert hide_credentials(plain) == plain
