"""In a large change, old matches far from the edit spare parsing the old side. That must change no finding."""

import ast
import random

import pytest
from engine_kit import located, policy_of, short, verdict_of

from covenant.policy.code.sight import sight_of
from covenant.rules.sources import parsed
from covenant.syntax.reach import Reach, Sight, is_self_contained

IN_FUNCTION = {"kind": "function_definition", "stopBy": "end"}
RULES = [
    {"pattern": "$A == None"},
    {"kind": "default_parameter"},
    {"kind": "function_definition", "not": {"has": {"kind": "return_statement", "stopBy": "end"}}},
    {"kind": "import_statement", "inside": IN_FUNCTION},
    {"kind": "import_statement", "not": {"inside": IN_FUNCTION}},
    {"kind": "return_statement", "inside": {"kind": "decorated_definition", "stopBy": "end"}},
]
PROGRAM = '''\
import os
first = 1
second = 2
def one(
    a,
    b,
    c=1,
):
    x = 1
    y = 2
    import re
    text = """
    p = 1
    q = 2
    r == None
    s = 3
    t = 4
    """
    return a == None
third = 3
if first:
    u = 1
    v = 2
    import io
    w = 3
call(
    a,
    b,
    c=2,
)
def two():
    z = 1
    return z
fourth = 4
'''.splitlines(keepends=True)
LINES = [
    "",
    "k = 1",
    "    k = 1",
    "@wrap",
    "def new():",
    "if k:",
    "else:",
    '    """',
    '    """Words."""',
    '    k = """\n    """',
    '""" + """',
    "    # A word.",
]
LINES += ["def call(", "):", "): pass", "    return k", "k = k == None", "    import sys", "class New:"]


def variant(chance, lines):
    """Valid Python that differs in a few lines."""
    while True:
        changed = lines.copy()
        for _ in range(chance.randint(1, 2)):
            place = chance.randrange(len(changed))
            changed[place : place + chance.randint(0, 1)] = [f"{chance.choice(LINES)}\n"] * chance.randint(0, 1)
        try:
            ast.parse("".join(changed))
        except SyntaxError:
            continue
        return changed


@pytest.mark.parametrize("key", ["forbidCode", "keepCode"])
def test_random_edits_have_the_same_findings_as_with_both_sides_parsed(monkeypatch, key):
    chance, changes = random.Random(key), {}
    for number in range(400):
        old = variant(chance, PROGRAM)
        changes[f"{number}.py"] = "".join(old), "".join(variant(chance, old))
    rules = [{"id": f"r{number}", "enforce": "block", "in": "*.py", key: rule} for number, rule in enumerate(RULES)]
    policy = policy_of({"disciplines": rules})
    monkeypatch.setattr("covenant.judge.judge.settle", lambda *files, **terms: None)  # No move hides a finding.
    quick = verdict_of(policy, changes).refusals()
    monkeypatch.setattr(parsed, "_FEW_FILES", len(changes))
    assert quick == verdict_of(policy, changes).refusals()
    assert len({finding.rule for finding in quick}) >= 4


GAP = "a = 1;\nb = 2;\nc = 3;\n"


@pytest.mark.parametrize(
    ("name", "rule", "old", "new"),
    [
        ("a.py", "$A == None", f'"""\n{GAP}x == None\n{GAP}"""\n', f"{GAP}x == None\n{GAP}"),
        ("a.ts", "$A as any", f"/*\n{GAP}x as any;\n{GAP}*/\n", f"{GAP}x as any;\n{GAP}"),
        ("a.ts", "$A as any", f"s = `\n{GAP}x as any;\n{GAP}`;\n", f"s = ``;\n{GAP}x as any;\n{GAP}``;\n"),
        (
            "a.rs",
            "$A.unwrap()",
            f'fn f() {{\n"\n{GAP}x.unwrap();\n{GAP}";\n}}\n',
            f"fn f() {{\n{GAP}x.unwrap();\n{GAP}}}\n",
        ),
        (
            "a.cpp",
            {"kind": "call_expression", "inside": {"pattern": "namespace api { $$$ }", "stopBy": "end"}},
            "namespace detail\n{\nint a;\nint b;\nint c = f();\n}\n",
            "namespace api\n{\nint a;\nint b;\nint c = f();\n}\n",
        ),
        *(
            ("a.rb", "$A == nil", f"s = {opening}\n{GAP}x == nil\n{GAP}{closing}\n", f"{GAP}x == nil\n{GAP}")
            for opening, closing in [("<<~A", "A"), ("<<-a", " a"), ("'", "'"), ("%q(", ")"), ("%q|", "|"), ("/", "/x")]
        ),
        ("a.rb", "$A == nil", f"s = <<a\n{GAP}x == nil\n{GAP}a\n", f"s = <<a\na\n{GAP}x == nil\n{GAP}"),
        *(
            (
                "a.rb",
                {"pattern": "x.y", "inside": {"kind": kind, "stopBy": "end"}},
                old,
                f"{head}\n{GAP}x.y\n{GAP}end\n",
            )
            for kind, head in [("if", "if z"), ("do_block", "group :test do |a|"), ("module", "module A")]
            for old in (f"{GAP}x.y\n{GAP}", f"{head}\nend\n{GAP}x.y\n{GAP}")
        ),
        (
            "a.cpp",
            {"kind": "function_definition", "inside": {"kind": "template_declaration", "stopBy": "end"}},
            "class A {\npublic:\n  int a;\nprivate:\n  void f() {}\n};\n",
            "template <class T>\nclass A {\npublic:\n  int a;\nprivate:\n  void f() {}\n};\n",
        ),
        (
            "a.py",
            {"rule": {"pattern": "$A == None"}, "onlyIf": {"file": "import re"}},
            f"{GAP}x == None\n",
            f"import re\n{GAP}x == None\n",
        ),
        ("a.rb", "$A == nil", f"  =begin\n{GAP}x == nil\n{GAP}  =end\n", f"{GAP}x == nil\n{GAP}"),
        ("a.rb", "$A == nil", f"=begin\n{GAP}x == nil\n{GAP}=end\n", f"{GAP}x == nil\n{GAP}"),
        (
            "a.ts",
            {"kind": "await_expression", "inside": {"kind": "while_statement", "stopBy": "end"}},
            f"if (a) {{\n{GAP}await x;\n{GAP}}}\n",
            f"while (a) {{\n{GAP}await x;\n{GAP}}}\n",
        ),
        (
            "a.py",
            {"kind": "return_statement", "inside": {"kind": "decorated_definition", "stopBy": "end"}},
            f"def f():\n    s = '''\n{GAP}'''\n    return s\n",
            f"@wrap(\n    1\n)\ndef f():\n    s = '''\n{GAP}'''\n    return s\n",
        ),
        (
            "a.py",
            {"kind": "import_statement", "follows": {"kind": "function_definition", "stopBy": "end"}},
            f"{GAP}import os\n",
            f"def f(): pass\n{GAP}import os\n",
        ),
    ],
)
def test_a_change_far_away_can_still_make_a_match(monkeypatch, name, rule, old, new):
    monkeypatch.setattr(parsed, "_FEW_FILES", 0)
    assert len(located(verdict_of(short(forbidCode=rule, **{"in": name}), {name: (old, new)}))) == 1


@pytest.mark.parametrize(
    "added", ["k = 1\n", 'def f():\n    """It\'s new.\n\n    Truly."""\n    return [1]\n', "k = 1\r\n"]
)
def test_whole_statements_reach_only_their_neighbours(added):
    text = f"x == None\n{GAP}{added}{GAP}"
    reach = Reach("python", text, [(5, added)], [])
    assert not reach.takes_in([(0, 9)], Sight.NODE) and not reach.takes_in([(0, 9)], Sight.ANCESTORS)
    assert reach.takes_in([(0, 9)], Sight.FILE) and reach.takes_in([(24, 29)], Sight.NODE)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"pattern": "f($A)", "has": {"kind": "string"}}, Sight.NODE),
        ({"kind": "call", "not": {"inside": IN_FUNCTION}}, Sight.ANCESTORS),
        ({"kind": "call", "inside": {"kind": "module", "has": {"kind": "comment"}}}, Sight.FILE),
        ({"kind": "call", "inside": {"pattern": "def $F($$$, strict): $$$"}}, Sight.FILE),
        ({"any": [{"kind": "call", "precedes": {"kind": "call"}}]}, Sight.FILE),
    ],
)
def test_what_a_rule_looks_at(rule, expected):
    assert sight_of({"rule": rule}) is expected


def test_text_within_comments_is_found_when_only_the_delimiters_change():
    rule = short(forbid="TBD", within="comments", **{"in": "*.ts"})
    assert located(verdict_of(rule, {"a.ts": ("a;\nTBD;\nb;\n", "/*\na;\nTBD;\nb;\n*/\n")})) == ["a.ts:3"]
    assert not located(verdict_of(rule, {"a.ts": ("// TBD\n", "// TBD\n/** New. */\nb;\n")}))


@pytest.mark.parametrize("within", [{}, {"within": "comments"}])
@pytest.mark.parametrize("edit", [("# TBD\n", "# TBD soon\n"), ("# TBD soon\n", "# TBD\n")])
@pytest.mark.parametrize("edited", ["a.py", "z.py"])
def test_a_move_does_not_use_up_an_equal_line_that_is_edited_elsewhere(within, edit, edited):
    changes = {edited: edit, "from.py": ("x\n# TBD\n", "x\n"), "to.py": ("y\n", "y\n# TBD\n")}
    rule = short(forbid="TBD", **within, **{"in": "*.py"})
    assert not located(verdict_of(rule, dict(sorted(changes.items()))))


@pytest.mark.parametrize(
    ("language", "lines", "expected"),
    [
        ("go", 'Name string `json:"name"`\n', True),
        ("typescript", "log(`a/b ${c.d}`);\n", True),
        ("kotlin", 'log("${a.b}")\n', True),
        ("ruby", "# frozen_string_literal: true\n\n", True),
        ("python", 'run(f"""\n{a}\n""", "b")\n', True),
        ("python", 'run("""\n""",\n', False),
        ("python", 'a = 1  # """\n"""\n', False),
        ("python", 'a = """\n""" + """\n', False),
        ("python", 'a = """\n"""""\n', False),
        ("go", "a := `one` + `two\n", False),
        ("go", 'a := "`" + `\n', False),
        ("typescript", "// `\nb = `;\n", False),
        ("typescript", "a = `\\`;\n", False),
        ("typescript", "a = `${`\n", False),
        ("kotlin", 'log("${a\n', False),
    ],
)
def test_a_string_that_is_closed_changes_no_other(language, lines, expected):
    assert is_self_contained(language, lines) is expected


@pytest.mark.parametrize(
    ("code", "old", "new", "moved"),
    [
        ("print($$$)", "print(\n  one,\n)\nprint(\n  two,\n)\n", "print(\n  two,\n)\n", "print(one)\n"),
        ("f($$$, a=1)", "f(\n  x,\n  a=1,\n)\nf(\n  y,\n)\n", "f(\n  y,\n)\n", "f(x, a=1)\n"),
        ("try: $$$\nexcept: $$$", "try:\n  a\nexcept:\n  b\n", "try:\n  c\nfinally:\n  d\n", "try: a\nexcept: b\n"),
        ({"kind": "list"}, "a = []\n", "", "b = [ ]\n"),
    ],
)
def test_a_match_is_known_to_have_moved_although_its_first_line_stays(code, old, new, moved):
    rule = short(forbidCode=code, **{"in": "*.py"})
    assert located(verdict_of(rule, {"b.py": (None, moved)})) == ["b.py:1"]
    assert not located(verdict_of(rule, {"a.py": (old, new), "b.py": (None, moved)}))
