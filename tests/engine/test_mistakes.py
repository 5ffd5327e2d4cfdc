"""A config that loads does what it says."""

import pytest
from engine_kit import added_only, declared, located, policy_of, short, source, step, verdict_of

from covenant import ConfigError
from covenant.policy.loader import load_policy


def fault(config, name="polydeukes.config.yaml"):
    with pytest.raises(ConfigError) as caught:
        load_policy({name: config.encode()}.get) if isinstance(config, str) else policy_of(config)
    return "\n".join(caught.value.details)


def scoped(source_name, pattern):
    scope = {"source": source_name, "include": [pattern]}
    return declared({"x": [source("post")]}, step("empty", of="x"), scope=scope)


def waived(**terms):
    return short(forbid="a") | {"waivers": [{"rule": "r", "in": "*", "reason": "old", **terms}]}


PATTERN_PLACES = [
    lambda pattern: short(forbid=pattern),
    lambda pattern: short(keep=pattern),
    lambda pattern: short(forbid="a", when=pattern),
    lambda pattern: short(forbidCommand=pattern),
    lambda pattern: short(requirePrecedent={"tool": pattern}),
    lambda pattern: waived(match=pattern),
    lambda pattern: scoped("post", pattern),
]
GLOB_PLACES = [
    lambda glob: short(forbid="a", **{"in": glob}),
    lambda glob: short(forbid="a", **{"except": [glob]}),
    lambda glob: short(immutable=glob),
    lambda glob: short(changesWith=glob),
    lambda glob: short(sameKeys=glob),
    lambda glob: waived(**{"in": glob}),
    lambda glob: {"protectedPaths": [glob]},
    lambda glob: {"adapters": {"git": {"protectedPaths": [glob]}}},
]


@pytest.mark.parametrize(
    ("pattern", "cure"),
    [
        ("/todo/i", "'(?i:todo)'"),
        ("/todo/gi", "'(?i:todo)'"),
        (r"/console\.log/", r"'console\.log'"),
        ("/^import/", "'^import'"),
        ("/TODO|FIXME/", "'TODO|FIXME'"),
        ("a[[:space:]]+b", r"write [\s]"),
        ("[^_[:alpha:]]", "write [A-Za-z]"),
        (r"\Aimport", "write ^"),
        (r"end\Z", "write $"),
        (r"end\z", "write $"),
        (r"a\h+b", r"write [ \t]"),
        (r"a[\h,]b", r"write [ \t]"),
        (r"\Qa.b\E", "backslash before each"),
        (r"\x{1F680}", r"\u{...}"),
        (r"\pL+", r"\p{L}"),
        (r"\p{Han}", "Script=Han"),
        ("a{,3}", "{0,3}"),
        ("(?P<n>a)", "without the P"),
        ("a++", "possessive"),
    ],
)
def test_a_pattern_of_another_dialect_is_a_fault_with_its_cure(pattern, cure):
    for place in PATTERN_PLACES:
        assert cure in fault(place(pattern))


def test_a_step_is_checked_too_but_keeps_what_polydeukes_reads_as_text():
    assert "(?i:todo)" in fault(added_only(step("matches", re="/todo/i")))
    assert located(verdict_of(added_only(step("matches", re=r"\A1")), {"a": (None, "1\nA1\n")})) == ["a:2"]


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("/api/", "get('/api/x')"),
        ("/assets/img", "/assets/img/a"),
        (r"/home/\w+/", "/home/me/a"),
        ("/(tmp|var)/", "/var/a"),
        (r"/\.git/", "a/.git/b"),
        (r"\/todo/i", "/todo/i"),
        (r"\\A", r"\A"),
        (r"\\p{L}", r"\p{L}"),
        (r"\print", "print"),
        (r"\[:space:\]", "[:space:]"),
        (r"\p{Emoji_Presentation}", "go 🚀"),
        (r"x[\p{Script=Han}]", "x中"),
    ],
)
def test_a_pattern_that_is_meant_as_written_matches(pattern, line):
    assert located(verdict_of(short(forbid=pattern), {"a": (None, f"api todo 1\n{line}\n")})) == ["a:2"]


@pytest.mark.parametrize("header", ["|", ">", "|-", "|+", "&p |"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_block_of_one_line_is_that_line(header, newline):
    config = f"# é😀\ndisciplines:\n- id: r\n  forbid: {header}\n    \\bprint\\(\n\n  enforce: block\n"
    assert located(verdict_of(config.replace("\n", newline), {"a": (None, "print(1)\n")})) == ["a:1"]


@pytest.mark.parametrize(
    "value", ["|\n    a\n    b", "|-\n    a\n    b", ">\n    a\n    b", ">-\n    a|\n    b", "a\n    |b"]
)
def test_a_pattern_laid_out_over_lines_is_a_fault(value):
    assert "on one line" in fault(f"# é😀\ndisciplines:\n- id: r\n  forbid: {value}\n")


def test_a_pattern_folded_at_a_space_keeps_its_meaning():
    config = "disciplines:\n- id: r\n  enforce: block\n  forbid: >-\n    drop\n    table\n"
    assert located(verdict_of(config, {"a": (None, "drop table\n")})) == ["a:1"]


@pytest.mark.parametrize(
    ("glob", "cause"),
    [
        (r"^src/.*\.py$", "regular expression"),
        (r".*\.py", "regular expression"),
        ("src/.+", "regular expression"),
        ("(src|lib)/", "no alternatives"),
        ("*.{js}", "no braces"),
        ("infra/{prod,stage}", "no braces"),
        (r"src\*.py", "backslash"),
        ("*.js, *.ts", "several entries"),
        ("src/ tests/", "several entries"),
        ("src\ntests\n", "several lines"),
        ("infra // production", "comment"),
        ("$HOME/.aws", "write ~/"),
    ],
)
def test_a_glob_that_could_match_nothing_is_a_fault(glob, cause):
    for place in GLOB_PLACES:
        assert cause in fault(place(glob))
    assert cause in fault({"use": [{"pack": "conflict-markers", "except": glob}]})


@pytest.mark.parametrize(
    "name",
    ["My Documents/a - b", "Smith, John", "app/(auth)", "{{cookiecutter.name}}", "api/{id}", "routes/$id", "c++"],
)
def test_an_unusual_name_is_still_a_name(name):
    changes = {f"{name}/f": (None, "a\n")}
    assert located(verdict_of({"protectedPaths": [name]}, changes)) == [f"{name}/f"]
    assert located(verdict_of(short(forbid="a", **{"in": name}), changes)) == [f"{name}/f:1"]


def test_a_glob_in_a_declarations_scope_is_a_fault():
    assert "is a glob" in fault(scoped("target.path", "src/*.py"))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("protectedPaths:\n  - deploy\n    - infra\n", ":3: '- infra' is indented too far"),
        ("protectedPaths:\n  - deploy\n    infra\n", "several lines"),
        ("protectedPaths: [\n  deploy\n  infra\n]\n", "several lines"),
        ("disciplines:\n- id: r\n  forbid: a\n  in: src\n    - lib\n", "several lines"),
        ("adapters: {claude-code: {protectedPaths: [a]}}", "top level"),
        ("adapters: {codex: {protected_paths: [a]}}", "`protectedPaths`"),
        ("adapters: {codex: {enforce: block}}", "would be ignored"),
    ],
)
def test_entries_that_would_fuse_or_be_ignored(config, cause):
    assert cause in fault(config)


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ('// production\n"a"', "comment"),
        ('/* production */ "a"', "comment"),
        ('"a", // production\n"b"', "comment"),
        ('"a" // production\n', "comment"),
        ('"a"\n"b"', "comma"),
    ],
)
def test_a_json_list_with_a_comment_or_without_a_comma(items, cause):
    assert cause in fault(f'{{"protectedPaths": [\n{items}\n]}}', "polydeukes.config.json")


def test_the_memory_key_is_ignored():
    assert not policy_of({"memory": {"include": ["docs"]}}).rules


@pytest.mark.parametrize(
    ("files", "messages"),
    [
        ({"l/en.json": '[{"a": 1, "b": 2}]', "l/fr.json": '[{"a": 3}]'}, {"lacks 0.b, which l/en.json has"}),
        ({"l/en.json": '[{"a": 1}]', "l/fr.yml": "- a: 2"}, set()),
        ({"l/en.json": "{}", "l/fr.yml": "text"}, {"has no keys to compare: it holds one plain value"}),
        ({"l/en/app.yml": "en: {a: 1}", "l/pt_BR/app.yml": "pt-BR: {a: 2}"}, set()),
        ({"l/en/app.yml": "en: {a: 1, b: 1}", "l/fr/app.yml": "fr: {a: 2}"}, {"lacks b, which l/en/app.yml has"}),
    ],
)
def test_same_keys_reads_lists_and_a_folder_per_language(files, messages):
    verdict = verdict_of(short(sameKeys="l/"), {path: (None, text) for path, text in files.items()})
    assert {finding.message for finding in verdict.findings()} == messages


@pytest.mark.parametrize(
    ("lines", "cure"),
    [
        ("forbid: a\nfiles: src/", "did you mean 'in'?"),
        ("forbid: a\nreason: b", "did you mean 'why'?"),
        ("forbid: a\nenforce: error", "did you mean 'block'?"),
        ("pattern: a", "did you mean 'forbid'?"),
        ("forbid: # noqa", "quote text that starts with #"),
        ("forbid: except Exception:", "quote text that holds a colon"),
        ("forbid: 'a\nin: src/\nwhy: Don't.", "is the quote on line 3 closed?"),
        ('forbid: "a\nin: src/', "is the quote on line 3 closed?"),
        ("forbidCommand: pip\nexamples: {breaks: [pip install]}", "{command: TEXT}"),
        ("forbid: a\nexamples: {breaks: [{path: a, post: f(a, b)}]}", "quote text that holds a comma"),
    ],
)
def test_a_slip_in_a_first_rule_is_told_once_with_its_cure(lines, cure):
    told = fault("disciplines:\n  - id: r\n    " + lines.replace("\n", "\n    ") + "\n")
    assert cure in told and "\n" not in told


def test_rules_under_the_wrong_key_or_none_are_pointed_home():
    assert "did you mean 'disciplines'?" in fault("rules: []")
    assert "commented out" in fault("witness:\n  token: a\n# disciplines:\n  - id: r\n    forbid: a\n")
