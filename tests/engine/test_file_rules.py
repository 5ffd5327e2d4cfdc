import json

import pytest
from engine_kit import located, policy_of, rows, short, verdict_of

from covenant.core.errors import ConfigError

BODY = "one\ntwo\nthree\n"


def said(verdict):
    return [f"{finding.location} {finding.message}" for finding in verdict.refusals()]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"a": (None, BODY)}, ["a"]),
        ({"a": (None, "")}, ["a"]),
        ({"a": (None, "#!x\r\n# Licence\r\n")}, []),
        ({"a": ("x\n# Licence\n", "x\n")}, ["a:2"]),
        ({"a": ("# Licence\n# Licence\n", "# Licence\n")}, []),
        ({"a": (BODY, BODY + "four\n")}, []),
        ({"a": ("# Licence\n", None)}, []),
        ({"a": (BODY, None), "b": (None, BODY + "four\n")}, []),
        ({"a": (BODY, None), "b": (None, BODY), "c": (None, BODY)}, ["c"]),
        ({"a": (BODY, None), "b": (None, "other\n")}, ["b"]),
        ({"a": ("# Licence\n" + BODY, None), "b": (None, BODY)}, ["b"]),
        ({"vendor/a": (BODY, None), "b": (None, BODY)}, ["b"]),
    ],
)
def test_require(changes, expected):
    assert located(verdict_of(short(require="^# Licence$", **{"except": "vendor/"}), changes)) == expected


def test_require_can_span_lines():
    config = short(require=r"^one\ntwo")
    assert located(verdict_of(config, {"a": (None, "one\r\ntwo\r\n"), "b": (None, "two\none\n")})) == ["b"]


def test_require_holds_for_an_old_file_that_comes_under_when():
    changes = {"first": ("x\n", "x\nuse()\n"), "again": ("use()\n", "use()\nuse(2)\n"), "never": (None, "x\n")}
    assert located(verdict_of(short(require="import", when="use"), changes)) == ["first"]


def test_forbid_path():
    changes = {"a/.env": (None, "A=1"), ".env": ("", "A=1"), "b/.env": ("", None), ".env.example": (None, "")}
    assert located(verdict_of(short(forbidPath=[".env*", "!.env.example"]), changes)) == ["a/.env"]


def test_forbid_path_with_except_says_how_files_are_named():
    changes = {"test/a.test.ts": (None, ""), "test/b.ts": (None, ""), "src/c.ts": (None, "")}
    assert located(verdict_of(short(forbidPath="test/", **{"except": "*.test.ts"}), changes)) == ["test/b.ts"]


@pytest.mark.parametrize(("written", "limit"), [("1KB", 1000), ("1 kib", 1024), ("0.5kB", 500), (12, 12)])
def test_max_size_counts_bytes(written, limit):
    changes = {"at": (None, "é" * (limit // 2)), "above": ("", "é" * (limit // 2) + "x")}
    assert located(verdict_of(short(maxSize=written), changes)) == ["above"]


def test_max_size_in_git(project):
    big = b"\xff\0" * 1000
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5000\n"
    project.adopt(short(maxSize="1KB"), {"old": big, "moves": big + b"1", "x/edited": big + b"2", "grows": b"\xff\0"})
    changes = {"old": big * 2, "moves": None, "moved": big + b"1", "x/edited": None, "y/edited": big + b"3"}
    result = project.check(changes | {"grows": big, "lfs": pointer})
    assert sorted(row[2] for row in result.rows if row[0] == "blocked") == ["grows", "lfs"]
    assert "5,000 bytes" in result.err


PRIVATE = {"required": ["private"], "properties": {"private": {"const": True}}}
NAMES = {"properties": {"names": {"items": {"type": "string"}}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("schema", "changes", "expected"),
    [
        (PRIVATE, {"a.json": (None, '{\n\t"private": "swordfish"\n}')}, ["a.json:2 private: must be true"]),
        (PRIVATE, {"a.yml": ("private: true\n", "a: 1\n")}, ["a.yml:1 'private' is a required property"]),
        (
            {"properties": {"bin": {"items": PRIVATE, "maxItems": 1}}},
            {"a.toml": (None, "[[bin]]\nprivate = true\n[[bin]]\n'private' = 1\n")},
            ["a.toml:4 bin[1].private: must be true", "a.toml:1 bin: must keep to maxItems: 1"],
        ),
        (
            {"properties": {"a": {"properties": {"bin": {"items": PRIVATE}}}}},
            {"a.toml": (None, "[a]\nbin = [{private = 1}]\n[[b.bin]]\nprivate = 1\n")},
            ["a.toml:2 a.bin[0].private: must be true"],
        ),
        (
            {"uniqueItems": True},
            {"a.json": (None, '[{"a": [1], "b": 2}, {"b": 2, "a": [1.0]}]'), "b.json": (None, "[[1], [true]]")},
            ["a.json:1 must keep to uniqueItems: true"],
        ),
        (PRIVATE, {"a.toml": (None, "at = 2020-01-01\nprivate = 1\n")}, ["a.toml:2 private: must be true"]),
        (PRIVATE, {"a.yml": (None, "private: true\n---\nprivate: 1\n---\n")}, ["a.yml:3 private: must be true"]),
        (PRIVATE, {"a.yml": (None, "x: &x {private: true}\n<<: *x\ny: !Ref z\n")}, []),
        (PRIVATE, {"a.yml": ("private: 1\n", "a: 1\nprivate: 2\n")}, []),
        (PRIVATE, {"a.yml": ("a: 1\nb: 2\n", None), "b.yml": (None, "a: 1\nb: 2\nc: 3\n")}, []),
        (PRIVATE, {"a.yml": ("private: 1\nx: [\n", "private: 1\nx: []\n")}, []),
        (PRIVATE, {"a.yml": ("private: true\nx: [\n", "private: 1\nx: []\n")}, ["a.yml:1 private: must be true"]),
        (PRIVATE, {"README": (None, "{")}, []),
        (
            NAMES,
            {"a.yml": ("names:\n- 1\n", "names:\n- a\n- 2\n- 1\n")},
            ['a.yml:3 names[1]: must be of type "string"'],
        ),
        (NAMES, {"a.yml": ("a: 1\nb: 2\n", "a: 1\nc: 2\n")}, ["a.yml:2 c: is not allowed"]),
        ({"properties": {"b": False}}, {"a.yml": (None, "a: 1\nb: 2\n")}, ["a.yml:2 b: is not allowed"]),
        ({"$ref": "#/$defs/a", "$defs": {"a": PRIVATE}}, {"a.yml": (None, "private: true\n")}, []),
        ({"pattern": r"^\p{L}$"}, {"a.json": (None, '"é"')}, []),
        ({}, {"a.json": ("{}", '{\n"a" 1}')}, ["a.json:2 does not parse: Expecting ':' delimiter"]),
        ({}, {"a.json": ("{", "[")}, []),
        ({}, {"a.yml": (None, "a: 1\na: 2\n")}, ["a.yml:2 does not parse: duplicate key 'a', first on line 1"]),
        ({}, {"a.toml": (None, "\na = \n")}, ["a.toml:2 does not parse: Invalid value"]),
        ({}, {"a.toml": (None, "a = {\n  b = 1,\n}\n"), "a.json": (None, "\ufeff{}")}, []),
        ({}, {"tsconfig.json": (None, '{"a": "//", // b\n/* c */ "d": [1,],}')}, []),
    ],
)
def test_schema(schema, changes, expected):
    assert said(verdict_of(short(schema=schema), changes)) == expected


def test_schema_reads_a_file_of_another_suffix_if_it_is_json():
    verdict = verdict_of(short(schema=PRIVATE, **{"in": "x/"}), {"x/.rc": (None, "{}"), "x/README": (None, "Hi")})
    assert rows(verdict) == [("blocked", "r", "x/.rc"), ("skipped", "r", "x/README")]


def test_a_schema_by_path_refers_to_the_projects_files_alone():
    root = {"$id": "https://example.invalid/root.json", "$ref": "parts.yaml#/private"}
    files = {"s/root.json": json.dumps(root), "s/parts.yaml": json.dumps({"private": PRIVATE})}
    config, change = short(schema="./s/root.json"), {"a.json": (None, "{}")}
    assert located(verdict_of(config, change, files)) == ["a.json:1"]
    remote = {"s/root.json": '{"$ref": "https://example.invalid/a.json"}'}
    assert "nothing is fetched" in said(verdict_of(config, change, remote))[0]
    assert "s/root.json is absent" in said(verdict_of(config, change))[0]
    assert "not a JSON Schema" in said(verdict_of(config, change, {"s/root.json": '{"required": 1}'}))[0]


def test_a_change_cannot_soften_its_own_schema():
    config, data = short(schema="s.json"), {"a.json": (None, "{}")}
    assert "as it was before" in said(verdict_of(config, data | {"s.json": (json.dumps(PRIVATE), "{}")}))[0]
    assert located(verdict_of(config, data | {"s.json": ("{}", json.dumps(PRIVATE))})) == ["a.json:1"]
    assert located(verdict_of(config, data | {"s.json": (None, "{}")})) == []


@pytest.mark.parametrize(
    ("partner", "changed", "other", "missing"),
    [
        ("{1}/CHANGELOG.md", "cart/lib/a.rb", "mail/CHANGELOG.md", "cart/CHANGELOG.md"),
        ("{1}/CHANGELOG.md", "cart/lib/a.rb", "cart/CHANGELOG.md", None),
        ("{1}/CHANGELOG.md", "a.rb", "x", None),
        ("{1}/{2}/x", "p/q/a.rb", "p/q/x", None),
        ("{dir}/{stem}.md", "p/[id].rb", "p/i.md", "p/[id].md"),
        ("{dir}/{stem}.md", "p*/[id].rb", "p*/[id].md", None),
        ("{dir}/{stem}.md", "a.rb", "p/a.md", "a.md"),
        ("{dir}/{stem}.md", "a.rb", "a.md", None),
        ("{dir}/**/{stem}.md", "a.rb", "p/a.md", None),
        ("t/{dir}/{stem}.*", "a.rb", "t/a.md", None),
        ("test_{stem}.py", "p/{1}.rb", "t/test_{1}.py", None),
        (["{stem}.md", "NEWS"], "a.rb", "NEWS", None),
    ],
)
def test_changes_with_its_own_partner(partner, changed, other, missing):
    verdict = verdict_of(short(changesWith=partner, **{"in": "*.rb"}), {changed: ("", "x"), other: ("", "x")})
    assert said(verdict) == ([f"{changed} changed without {missing}"] if missing else [])


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ({"maxSize": "1MBs"}, "did you mean 'MB'"),
        ({"maxSize": "big"}, "must be a size"),
        ({"maxSize": -1}, "must be a size"),
        ({"changesWith": "{stm}.md"}, "did you mean 'stem'"),
        ({"schema": {"properties": {"a": {"requird": []}}}}, "did you mean 'required'"),
        ({"schema": {"type": "strng"}}, "did you mean 'string'"),
        ({"schema": {"required": "a"}}, "is not a JSON Schema"),
        ({"schema": {"allOf": [{"$ref": "https://example.invalid/a"}]}}, "nothing is fetched"),
        ({"schema": {"$ref": "#/$defs/a"}}, "leads to nothing"),
        ({"schema": "https://example.invalid/a"}, "nothing is fetched"),
    ],
)
def test_faults(rule, fault):
    with pytest.raises(ConfigError, match=fault):
        policy_of(short(**rule))


@pytest.mark.parametrize(
    ("rule", "name", "text"),
    [
        ({"require": "Licence"}, "a", "x\n"),
        ({"forbidPath": "a"}, "a", "swordfish\n"),
        ({"maxSize": 4}, "a", "swordfish\n"),
        ({"schema": PRIVATE}, "a.json", '{"private": "swordfish"}\n'),
    ],
)
def test_the_same_finding_before_an_edit_at_the_commit_and_in_a_range(project, rule, name, text):
    project.adopt(short(**rule), {".gitignore": ".polydeukes\n"})
    before = project.agent_writes(name, text)
    staged = project.check({name: text})
    project.commit()
    ranged = project.run("pdks check --range HEAD~..HEAD")
    finding = staged.err.splitlines()[0]
    assert (before.exit, staged.exit, ranged.exit) == (2, 2, 2)
    assert finding in before.said and finding in ranged.err
    assert "swordfish" not in staged.said + project.sh("cat .polydeukes/roi.log*")


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ({"require": "Licence"}, "mv old.json new.json; ln -s new.json link.json"),
        ({"schema": PRIVATE}, "git mv old.json new.json; ln -s new.json link.json"),
        ({"maxSize": 1}, "mv old.json new.json"),
        ({"forbidPath": "test/", "except": "*.ts"}, "mkdir -p test/unit && touch test/unit/a.ts"),
        ({"forbidPath": "test/", "except": "*.ts"}, "mkdir -p x/unit; touch x/unit/a.ts; mv x test"),
    ],
)
def test_an_agent_can_move_old_debt_and_make_links_and_folders(project, rule, command):
    project.adopt(short(**rule), {"old.json": "{}\n", ".gitignore": ".polydeukes\n"})
    results = [project.agent_runs(command), project.hook(event="Stop"), project.check()]
    assert [(result.exit, result.said) for result in results] == [(0, "")] * 3


def test_an_agent_cannot_soften_the_schema_in_an_earlier_call(project):
    project.adopt(short(schema="s.json"), {"s.json": PRIVATE, ".gitignore": ".polydeukes\n"})
    assert project.agent_writes("s.json", "{}").exit == 0
    project.agent_writes("a.json", "{}")
    assert "as it was before" in project.hook(event="Stop").said


def test_a_schema_is_read_from_the_judged_side(project):
    project.adopt(short(schema="s.json"), {"s.json": PRIVATE, ".gitignore": ".polydeukes\n"})
    assert project.run("echo {} > a.json; git add -A; echo {} > s.json; pdks check").exit == 2


def test_an_agent_can_write_an_old_file_anew(project):
    project.adopt(short(forbidPath=".env"), {".env": "A=1\n", ".gitignore": ".polydeukes\n"})
    assert project.agent_runs("rm .env").exit == 0
    assert project.agent_writes(".env", "A=2\n").exit == 0
