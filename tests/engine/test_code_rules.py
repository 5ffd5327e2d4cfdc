"""`forbidCode`, `keepCode` and `within`."""

import re

import psutil
import pytest
from engine_kit import Given, located, policy_of, rows, short, verdict_of
from hypothesis import given
from hypothesis import strategies as st

from covenant.core.errors import ConfigError, Failure
from covenant.core.observation import Change
from covenant.core.resources import own_code
from covenant.core.verdict import Stage
from covenant.judge import backlog
from covenant.judge.judge import judge
from covenant.judge.rulebook import Rulebook
from covenant.syntax import astgrep
from covenant.syntax.languages import GRAMMARS
from covenant.syntax.php import with_html_as_strings

NO_PRINT = short(forbidCode="print($$$)", **{"in": "*.py"})
FILLER = "".join(f"x{number} = {number}\n" for number in range(8))


def lines_found(name, text, **rule):
    scope = {"in": "*." + name.rpartition(".")[2]}
    return [finding.line for finding in verdict_of(short(**rule, **scope), {name: (None, text)}).refusals()]


def faults(**rule):
    with pytest.raises(ConfigError) as caught:
        policy_of(short(**rule))
    return "\n".join(caught.value.details)


@pytest.fixture
def scans(monkeypatch):
    """The files of each search."""
    seen = []
    started = astgrep.started

    def noting(arguments, *rest):
        if "--format=sarif" in arguments:
            seen.append([each for each in arguments[1:] if not each.startswith("-")])
        return started(arguments, *rest)

    monkeypatch.setattr(astgrep, "started", noting)
    return seen


@pytest.mark.parametrize(
    ("name", "pattern", "text", "lines"),
    [
        ("a.py", "print($$$)", "# print(1)\ns = 'print(2)'\nr.print(3)\nprint(\n 4)\nprint(x for x in y)\n", [4, 6]),
        ("a.py", "print($$$)", "def broken(:\n    pass\nprint(1)\n", [3]),
        ("a.py", "print($$$)", "é = '😀'\r\nprint(é)\r\n", [2]),
        ("a.py", "print($$$)", "# ast-grep-ignore\n\nprint(1)  # ast-grep-ignore\n", [3]),
        ("a.py", "except Exception:", "try: a\nexcept KeyError: b\nexcept Exception:\n  c\n  d\n", [3]),
        ("a.py", "shell=True", "shell=1\nrun(a, shell=True)\n", [2]),
        ("a.py", "import os", "import sys, os\nimport osx\n", [1]),
        ("a.py", "get($$$, verify=False, $$$)", "get(a, verify=False)\nget(a, verify=False, b=1)\nget(a)\n", [1, 2]),
        ("a.go", "fmt.Println($$$)", 'package a\nfunc f() {\nfmt.Println("x")\nfmt.Println()\n}\n', [3, 4]),
        ("a.go", "interface{}", "package a\nvar x interface{}\n", [2]),
        ("a.go", 'import "log"', 'package a\nimport "log"\nimport (\n"a"\n"log"\n)\n', [2, 5]),
        ("a.c", "strcpy($$$)", "void f() {\nstrcpy(a, b);\nx = strcpy(a, b);\n}\n", [2, 3]),
        ("a.h", "gets($A)", "static void f() { gets(a); }\n", [1]),
        ("a.ts", "console.log($$$);", "console.log(1)\nf(() => console.log())\n", [1, 2]),
        ("a.ts", "any", "let a: any\nlet many: string\n", [1]),
        ("a.ts", "useState($$$)", "useState<A>(1)\n", [1]),
        ("a.ts", 'import $X from "lodash"', "import _ from 'lodash';\n", [1]),
        ("a.ts", 'import { expect } from "v"', "import { it, expect } from 'v'\nimport { it } from 'v'\n", [1]),
        ("a.py", ["eval($$$)", "exec($$$)"], "eval(1)\nexec(2)\n", [1, 2]),
        ("a.js", "debugger", "debugger;\n", [1]),
        ("a.tsx", "onClick={$X}", "<a onClick={b} />\n", [1]),
        (
            "a.java",
            "catch (Exception $E) { $$$ }",
            "class A { void f() { try {}\ncatch (Exception e) { a(); } } }",
            [2],
        ),
        ("a.java", "import java.util.Date", "import java.util.Date;\n", [1]),
        ("a.cs", "DateTime.Now", "class A { void f() { var a = DateTime.Now; } }\n", [1]),
        ("a.rs", "dbg!($$$)", "fn f() {\ndbg!(a);\nlet b = dbg!(1);\n}\n", [2, 3]),
        ("a.rb", "puts($$$)", "puts 1\nputs(2)\n", [1, 2]),
        ("a.php", "var_dump($$$)", "<?php\nvar_dump($a);\n", [2]),
        ("a.kt", "$X!!", "val a = b!!\n", [1]),
        ("a.yml", "run: $X", "a:\n  run: b\nc: {run: d}\n", [2, 3]),
        ("a.go", "unsafe.Pointer", "package a\nvar p unsafe.Pointer\nvar q = unsafe.Pointer(p)\n", [2, 3]),
        ("a.ts", "$X.focus()", "a?.focus()\na.focus()\na?.blur()\n", [1, 2]),
        ("a.ts", "function $F($$$) { $$$ }", "function f(): void {}\nfunction g() {}\n", [1, 2]),
        ("a.kt", "$E.printStackTrace()", "fun f() {\ne?.printStackTrace()\n}\n", [2]),
        ("a.cs", "$T.Result", "class A { void F() {\nvar a = t?.Result; } }\n", [2]),
        ("a.c", "gets($$$)", '#define A(x) (gets(x))\n#define B "gets()"\n#define C fgets(x)\n', [1]),
        ("a.rs", "mem::transmute($$$)", "fn f() {\nmem::transmute::<A, B>(a); }\n", [2]),
        ("a.rs", "unsafe fn $F($$$) { $$$ }", "pub unsafe fn f() -> u8 { 1 }\npub fn g() {}\n", [1]),
        ("a.c", "float", "float a;\ndouble b;\n", [1]),
        ("a.c", "errno", "int f() {\nreturn errno; }\n", [2]),
        ("a.cpp", "std::auto_ptr<$T>", "std::auto_ptr<int> a;\nstd::vector<int> b;\n", [1]),
        ("a.cpp", "catch (...) { $$$ }", "void f() { try {}\ncatch (A a) {}\ncatch (...) { g(); } }\n", [3]),
        ("a.cpp", "system($$$)", "void f() {\nstd::system(a);\nmy::system(a); }\n", [2]),
        ("a.java", "Vector", "class A {\nVector<B> a;\nList<B> b; }\n", [2]),
        ("a.java", "@Disabled", 'class A {\n@Disabled("x") void f() {}\n@Disabled void g() {} }\n', [2, 3]),
        ("a.cs", "ArrayList", "class A {\nArrayList a;\nList b; }\n", [2]),
        ("a.swift", "AnyView", "let a: AnyView\nlet b: View\n", [1]),
        ("a.rs", "Box<dyn Error>", "type A = Box<dyn Error>;\ntype B = Box<u8>;\n", [1]),
        ("a.rs", "$X.unwrap()", 'fn f() {\nm!("a.unwrap()", unwrap(), a.unwrap(1));\nm!(g(a.unwrap())); }\n', [3]),
        ("a.rs", "dbg!($X)", "fn f() {\ndbg!(a.b + 1,);\ndbg!(a, b);\ndbg!();\nm!(dbg!(a));\nm!(dbg(a)); }\n", [2, 5]),
        ("a.rs", "env::var($$$)", "fn f() {\nm!(env::var(a));\nm!(my::var(a), var(a)); }\n", [2]),
        ("a.php", "$_GET", "<?php\nf($_GET);\nf($_POST);\n", [2]),
        ("a.php", "$_GET[$K]", "<?php\nf($_GET['a']);\nf($row['a']);\n", [2]),
        ("a.php", "dd($$$)", "<?php\n\\dd($a);\n", [2]),
        ("a.py", "import pdb", "import pdb as p\nimport a, pdb as p\nimport a as pdb\n", [1, 2]),
        ("a.py", "@mark.skip", "@mark.skip(a=1)\n@mark.skip\n@mark.skipif(a)\ndef f(): pass\n", [1, 2]),
        ("a.ts", "export * from $M", "export * from 'a'\nexport { b } from 'a'\n", [1]),
        ("a.ts", "import $X from $M", "import a from 'a'\n", [1]),
        ("a.ts", "new Promise($$$)", "new Promise<void>(a)\nnew Promise(a)\nPromise(a)\n", [1, 2]),
    ],
)
def test_a_pattern_means_what_its_author_expects(name, pattern, text, lines):
    assert lines_found(name, text, forbidCode=pattern) == lines


@pytest.mark.parametrize("rule", [{"forbidCode": "print($$$)"}, {"forbid": "print", "within": "code"}])
def test_prose_is_no_code(rule):
    assert [row[0] for row in rows(verdict_of(short(**rule), {"a.md": (None, "print(1)\n")}))] == ["skipped"]


def test_a_whole_rule_with_constraints_and_utils():
    rule = {
        "id": "pasted",
        "language": "Python",
        "rule": {"pattern": "$F($$$)", "inside": {"matches": "function", "stopBy": "end"}},
        "constraints": {"F": {"regex": "^(eval|exec)$"}},
        "utils": {"function": {"kind": "function_definition"}, "unused": {"kind": "call"}},
    }
    assert lines_found("a.py", "eval(1)\ndef f():\n  exec(2)\n  g(3)\n", forbidCode=rule) == [3]


def test_a_kind_that_one_language_lacks_matches_nothing_there():
    config = short(forbidCode={"any": [{"kind": "as_expression"}, {"kind": "debugger_statement"}]}, **{"in": "*.[jt]s"})
    assert located(verdict_of(config, {"a.js": (None, "debugger\n"), "b.ts": (None, "a as B\n")})) == [
        "a.js:1",
        "b.ts:1",
    ]


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"a.py": ("print('a', b)\n", FILLER + 'print(\n    "a",\n    b,\n)\n')}, []),
        ({"a.py": (f"print(a)\n{FILLER}", f"{FILLER}print(a)\n")}, []),
        ({"a.py": (f"{FILLER}print(a)\n", f"y = 1\n{FILLER}print(renamed)\n")}, []),
        ({"a.py": ("print(a)\n", ""), "b.py": ("x = 1\n", "x = 1\nprint( a )\n")}, []),
        ({"a.py": (f"{FILLER}print(a)\n", None), "b.py": (None, f"{FILLER}print(b)\n")}, []),
        ({"a.py": (f"print(a)\n{FILLER}", f"{FILLER}print(b)\n")}, ["a.py:9"]),
        ({"a.py": (f"{FILLER}print(a)\n", f"print(a)\n{FILLER}print(a)\n")}, ["a.py:1"]),
        ({"a.py": ("print(a)\n", "print(a)\nx = 1\n"), "b.py": (None, "print(a)\n")}, ["b.py:1"]),
        ({"a.py": ("(report.\nprint(a)\n)\n", "(\nprint(a)\n)\n")}, ["a.py:2"]),
        ({"a.py": ("'''\nprint(a)\n'''\n", "\nprint(a)\n")}, ["a.py:2"]),
    ],
)
@pytest.mark.parametrize("others", [0, 5])
def test_old_matches_are_forgiven_and_new_ones_are_not(changes, found, others):
    bystanders = {f"other{number}.py": (None, "x = 1\n") for number in range(others)}
    assert located(verdict_of(NO_PRINT, changes | bystanders)) == found


def test_a_match_belongs_to_its_owner():
    owner = {"kind": "function_definition", "stopBy": "end", "has": {"field": "name", "pattern": "$OWNER"}}
    policy = policy_of(short(forbidCode={"pattern": "skip()", "inside": owner}, **{"in": "*.py"}))
    pre = "def a(): skip()\ndef b(): pass\n"
    assert located(verdict_of(policy, {"t.py": (pre, "def a(): pass\ndef b(): skip()\n")})) == ["t.py:2"]
    assert located(verdict_of(policy, {"t.py": (pre, "def renamed(): skip()\ndef b(): pass\n")})) == []


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"a.py": ("check(a)\ncheck(b)\n", "check(a)\n")}, ["a.py:2"]),
        ({"a.py": ("check(a)\n", "'''\ncheck(a)\n'''\n")}, ["a.py:1"]),
        ({"a.py": ("check(a)\n", None)}, ["a.py:1"]),
        ({"a.py": ("check(a)\n", "x = 1\ncheck(\n  b)\n")}, []),
        ({"a.py": ("check(a)\n", ""), "b.py": (None, "check(a,)\n")}, []),
        ({"a.py": ("check(a)\n", ""), "b.py": ("", "check(other)\n")}, ["a.py:1"]),
        ({"a.py": ("check(a)\ncheck(b)\n", ""), "b.py": ("", "check(a)\ncheck(rewritten)\n")}, []),
        ({"a.py": ("check(a)\ncheck(b)\n", ""), "b.py": ("", "check(a)\n")}, ["a.py:2"]),
    ],
)
def test_keep_code(changes, found):
    refusals = verdict_of(short(keepCode="check($$$)", **{"in": "*.py"}), changes).refusals()
    assert [f"{finding.path}:{finding.line}" for finding in refusals] == found


@pytest.mark.parametrize(("region", "lines"), [("code", [3, 4]), ("comments", [1, 6]), ("strings", [2, 5])])
@pytest.mark.parametrize("pattern", [r"\bany\b", r"^.*\bany\b", r"(?m:\bany\b)", r"[a][n][y]"])
def test_within(region, lines, pattern):
    text = "// é any\nf('any')\nlet v: any\nf(`${any}\nany`) /*\n any */\n"
    assert lines_found("a.ts", text, forbid=pattern, within=region) == lines


def test_keep_within_code_misses_what_is_commented_out():
    config = short(keep="assert", within="code")
    assert len(verdict_of(config, {"a.py": ("assert a\n", "# assert a\n")}).refusals()) == 1
    assert not verdict_of(config, {"a.py": ("assert a\n# assert b\n", "assert c\n")}).refusals()


@pytest.mark.parametrize("grammar", [each for each in GRAMMARS.values() if each.comments], ids=lambda each: each.name)
def test_every_grammar_has_the_kinds_that_are_listed(grammar):
    kinds = f"{grammar.comments} {grammar.strings} {grammar.interpolations}".split()
    assert astgrep.objection(grammar.name, {"rule": {"kind": ", ".join(kinds)}}) is None


@pytest.mark.parametrize("rule", [{"forbidCode": "print($$$)"}, {"forbid": "print", "within": "code"}])
def test_an_unknown_language_is_skipped(rule):
    verdict = verdict_of(
        short(**rule), {"a.txt": (None, "print(1)\n"), "b": (None, "x\n"), "c.lua": (None, "print(1)")}
    )
    assert rows(verdict) == [("blocked", "r", "c.lua"), ("skipped", "r", "a.txt"), ("skipped", "r", "b")]


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"forbidCode": "print($$$"}, "does not parse as any language"),
        ({"forbidCode": "a()\nb()", "in": "*.py"}, "does not parse as python"),
        ({"forbidCode": {"kind": "import_statment"}, "in": "*.py"}, "did you mean 'import_statement'?"),
        ({"forbidCode": {"kind": "call", "insde": {"kind": "block"}}, "in": "*.py"}, "did you mean 'inside'?"),
        ({"forbidCode": {"regex": "a"}, "in": "*.py"}, "needs a `kind`"),
        ({"forbidCode": {"kind": "call", "regex": "(?=a)"}, "in": "*.py"}, "look-around"),
        ({"forbidCode": {"kind": "call", "rule": {"kind": "call"}}, "in": "*.py"}, "belongs under `rule`"),
        ({"forbidCode": {"kind": "call", "language": "pyton"}}, "did you mean 'python'?"),
        ({"forbidCode": {"kind": "call", "language": "go"}, "in": "*.py"}, "no file of that language"),
        ({"forbidCode": [{"kind": "call"}, {"kind": "block"}], "in": "*.py"}, "second rule for python"),
        ({"forbidCode": "print(...)", "in": "*.py"}, "write $$$"),
        ({"forbidCode": "class Test$X: $$$", "in": "*.py"}, "a whole name"),
        ({"forbidCode": {"not": {"pattern": "test_$X()"}, "kind": "call"}, "in": "*.py"}, "a whole name"),
        ({"forbidCode": "$NAMEAsync()", "in": "*.cs"}, "a whole name"),
        ({"forbidCode": "f($$$args)", "in": "*.ts"}, "in capitals"),
        ({"forbidCode": "f($$)", "in": "*.py"}, "write $$$"),
        ({"forbidCode": "print($$$args)"}, "in capitals"),
        ({"forbidCode": "unsafe { ... }", "in": "*.rs"}, "write $$$"),
        ({"forbidCode": ["f($A", "$B)"], "in": "*.py"}, "quote a pattern that holds a comma"),
        ({"forbidCode": {"pattern": "f($$$A)", "constraints": {"A": {"regex": "a"}}}}, "cannot constrain $$$A"),
        ({"forbidCode": {"pattern": "f($A)", "constraints": {"$A": {"regex": "a"}}}, "in": "*.py"}, "without its $"),
        ({"forbidCode": "a\0b", "in": "*.py"}, "does not parse"),
        ({"keepCode": "a", "in": "*.txt"}, "no file whose code can be read"),
        ({"forbid": "a", "within": "comment"}, "did you mean 'comments'?"),
        ({"immutable": "a", "within": "code"}, "only with forbid or keep"),
    ],
)
def test_faults(rule, said):
    assert said in faults(**rule)


def test_one_search_serves_all_rules_and_only_files_that_could_match(scans):
    rules = [{"id": name, "enforce": "block", "in": "*.py", "forbidCode": f"{name}($$$)"} for name in ("eval", "exec")]
    policy = policy_of({"disciplines": rules})
    verdict_of(policy, {"a.py": ("x = 1\n", "x = 2\n"), "b.py": ("eval(a)\n", "eval(a)\nx = 1\n")})
    assert scans == []
    verdict = verdict_of(policy, {"a.py": ("eval(a)\n", "eval(b)\nexec(b)\n"), "b.py": (None, "x = 1\n")})
    assert located(verdict) == ["a.py:2"] and [len(files) for files in scans] == [2]


def test_a_large_change_is_parsed_in_batches_and_its_old_side_only_where_needed(scans, monkeypatch):
    monkeypatch.setattr(backlog, "_BATCH_TEXTS", 4)
    changes = {f"{number}.py": ("a.print(1)\n", "a.print(2)\n") for number in range(8)}
    assert not verdict_of(NO_PRINT, changes).refusals()
    assert [len(files) for files in scans] == [4, 4]


@pytest.mark.parametrize("texts", [1, 2, 3, 250])
def test_findings_do_not_depend_on_the_size_of_a_batch(monkeypatch, texts):
    monkeypatch.setattr(backlog, "_BATCH_TEXTS", texts)
    changes = {f"old{number}.py": ("print(1)\n", '"""A word."""\nprint(1)\n') for number in range(5)}
    changes |= {"a.py": ("print(2)\nx = 1\n", "x = 1\n"), "b.py": ("y = 1\n", "y = 1\nprint(2)\n")}
    changes |= {"c.py": ("print(3)\n", "print(3)\nprint(4)\n"), "z.py": (None, "print(5)\n")}
    assert located(verdict_of(NO_PRINT, changes)) == ["c.py:2", "z.py:1"]


def test_the_sides_of_a_large_file_are_parsed_side_by_side(scans):
    old = "print(1)\n" + "x = 1\n" * 5000
    assert located(verdict_of(NO_PRINT, {"a.py": (old, f"{old}print(2)\n")})) == ["a.py:5002"]
    assert [len(files) for files in scans] == [1, 1]


def test_an_edit_that_is_judged_again_is_parsed_once(scans):
    rulebook = Rulebook([policy_of(NO_PRINT)], Stage.GIT)
    observation = Given({"a.py": ("print(1)\n", "print(1)\nprint(2)\n")})
    assert all(judge(rulebook, observation).breaches for _ in range(2))
    assert len(scans) == 1


def test_only_a_file_that_lost_the_words_of_a_new_match_is_parsed_for_a_move(scans):
    changes = {f"{number}.py": (f"x = other{number} == None\n", "") for number in range(5)}
    changes |= {"a.py": ("if first == None: pass\n", ""), "b.py": (None, "y = (first\n  == None)\nz = two == None\n")}
    assert located(verdict_of(short(forbidCode="$A == None", **{"in": "*.py"}), changes)) == ["b.py:3"]
    assert sum(map(len, scans)) == 2


def test_a_failure_leaves_no_parser_running_and_no_copy(monkeypatch, tmp_path):
    def unreadable():
        raise Failure("git-failed", "no such object")

    monkeypatch.setattr(backlog, "_BATCH_TEXTS", 1)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    observation = Given({"a.py": (None, "print(1)\n" * 9000)})
    observation.changes.append(Change("b.py", "create", unreadable))
    with pytest.raises(Failure, match="no such object"):
        judge(Rulebook([policy_of(NO_PRINT)], Stage.GIT), observation)
    assert not list(tmp_path.iterdir())
    assert not [child for child in psutil.Process().children() if child.name() == "ast-grep"]


def test_only_if_spares_the_search(scans):
    policy = policy_of(short(keepCode={"pattern": "check($$$)", "onlyIf": {"removed": "check"}}, **{"in": "*.py"}))
    assert not verdict_of(policy, {"a.py": ("check(a)\n", "check(a)\ncheck(b)\n")}).refusals() and not scans
    assert verdict_of(policy, {"a.py": ("check(a)\n", "")}).refusals()


def test_a_file_that_ast_grep_would_pass_over_is_searched():
    text = "# a comment, long enough\n" + f"{' ' * 15}\n" * 200_001 + "print(1)\n"
    assert located(verdict_of(NO_PRINT, {"a.py": (None, text)})) == ["a.py:200003"]


def test_the_project_cannot_hide_a_match_and_each_stage_agrees(project):
    hiding = {"sgconfig.yml": "ruleDirs: [none]\nlanguageGlobs: {html: ['*.py']}\n", ".ignore": "*\n"}
    project.adopt(NO_PRINT, hiding | {"tmp/.ignore": "*\n", "bin/ast-grep": "#!/bin/sh\n"})
    project.sh("chmod +x bin/ast-grep")
    project.env |= {"TMPDIR": str(project.root / "tmp"), "PATH": f"{project.root}/bin:{project.env['PATH']}"}
    name, text = "--json .hidden.py", "x = 1\nprint(x)\n"
    results = [project.agent_writes(name, text), project.check({name: text})]
    project.commit()
    results.append(project.run("pdks covenant check --range HEAD~..HEAD"))
    for result in results:
        assert result.exit == 2 and f"{name}:2" in result.said


def test_ast_grep_counts_as_own_code_wherever_it_is_installed(monkeypatch, tmp_path):
    installed = astgrep.program()
    monkeypatch.setattr("sys.executable", f"{tmp_path}/python")
    assert {installed, f"{tmp_path}/ast-grep"} <= set(own_code())


@pytest.mark.parametrize(
    ("name", "pattern", "matching", "others"),
    [
        ("a.py", "def $F(): $$$", ["async def f(): a", "def f[T]() -> T: a"], ["def f(a) -> T: a"]),
        ("a.py", "async def setUp", ["async def setUp(a) -> None: a"], ["def setUp(): a", "async def b(): a"]),
        ("a.py", "def $F(): return $F()", ["def f() -> A: return f()"], ["def g() -> A: return f()"]),
        ("a.js", "function $F", ["export async function f() {}", "function* g(a) {}"], ["f()"]),
        ("a.ts", "export function $F($$$)", ["export default async function f<T>(): T {}"], ["function g() {}"]),
        ("a.ts", "class $C extends B", ["abstract class A<T> extends B {}"], ["class A extends C {}"]),
        ("a.ts", "$N?: any", ["class A { private a?: any }"], ["class B { a: any }"]),
        ("a.java", "public void $M() { $$$ }", ["class A { @X public void f() {} }"], ["class B { void f() {} }"]),
        ("a.java", "class $C extends B { $$$ }", ["public final class A extends B {}"], ["class C {}"]),
        ("a.java", "@Inject $T $N", ["class A { @Inject private B b; }"], ["class C { @X B b; }"]),
        ("a.cs", "async void $M() { $$$ }", ["class A { public async void F() {} }"], ["class B { void F() {} }"]),
        ("a.rs", "pub fn $F", ["pub async fn f<T>() -> T {}", 'pub extern "C" fn g() {}'], ["const fn h() {}"]),
        ("a.rs", "mod tests;", ["pub mod tests;"], ["mod tests { fn f() {} }"]),
        ("a.rs", "struct $S;", ["pub struct A;"], ["struct B { b: u8 }"]),
        ("a.ts", "export const $N = $V;", ["export const a = {}", "export const b = {};"], ["const c = {}"]),
        ("a.ts", "get $P() { $$$ }", ["class A { static get a() {} }"], ["class B { get() {} }"]),
        ("a.js", "set $P($V) { $$$ }", ["class A { static set a(v) {} }"], ["class B { set(v) {} }"]),
        ("a.kt", "var $N = $V", ["private var a = 1"], ["private val b = 1"]),
        ("a.go", "func $F() { $$$ }", ["func f[T any]() error { a() }"], ["func g(a int) { a() }"]),
        ("a.cpp", "void $F($$$) { $$$ }", ["static void f() noexcept { a(); }"], ["void g();", "int h() {}"]),
        ("a.php", "function $F($$$)", ["class A { public static function f(): int {} }"], ["f();"]),
    ],
)
def test_a_definition_may_have_more_than_its_pattern(name, pattern, matching, others):
    text = "".join(f"{line}\n" for line in matching + others)
    assert lines_found(name, text, forbidCode=pattern) == list(range(1, len(matching) + 1))


def test_the_parts_of_a_definition_are_captured_and_strictness_allows_no_more():
    text = "def test_a() -> None: a\ndef test_b(): a\ndef c() -> None: a\n"
    constrained = {"rule": {"pattern": "def $F(): $$$"}, "constraints": {"F": {"regex": "^test_"}}}
    assert lines_found("a.py", text, forbidCode=constrained) == [1, 2]
    strict = {"pattern": {"context": "def $F(): $$$", "strictness": "smart"}}
    assert lines_found("a.py", text, forbidCode=strict) == [2]


PHP_PAGE = """<p>It's é: die(1); // see http://a</p>
<?php if ($a): // comment ?> die(2)
<b><?= die(3) ?></b><?php endif ?>
<?php $a = '?>'; /* ?> */ $b = <<<END
  ?> it's
  END; die(6);
switch ($a): ?>
<?php case 1: die(8); endswitch ?>
die(9)
"""


@pytest.mark.parametrize(
    ("rule", "lines"),
    [
        ({"forbidCode": "die($$$)"}, [3, 6, 8]),
        ({"forbid": "die", "within": "code"}, [3, 6, 8]),
        ({"forbid": "die", "within": "strings"}, [1, 2, 9]),
        ({"forbid": "see|comment|die", "within": "comments"}, [2]),
    ],
)
def test_html_in_php_is_text(rule, lines):
    assert lines_found("a.php", PHP_PAGE, **rule) == lines


@given(st.lists(st.sampled_from(["<?php ", "<?=", "?>", "<p>", "é", "'", '"', "//", "/*", "<<<A\n", "A", "\n", " "])))
def test_html_in_php_moves_no_offset(pieces):
    assert len(with_html_as_strings("".join(pieces))) == len("".join(pieces))


@pytest.mark.parametrize("code", ["def $F($$$): $$$", ["def $F($$$ARGS):\n  $$$", "async def $F($$$): $$$"]])
def test_forbidding_any_python_function_is_about_its_return_type(code):
    text = "def a(x) -> int: return x\nasync def b() -> None: pass\ndef c(x): return x\nasync def d(): pass\n"
    assert located(verdict_of(short(forbidCode=code, **{"in": "*.py"}), {"a.py": (None, text)})) == ["a.py:3", "a.py:4"]
    assert len(located(verdict_of(short(keepCode=code, **{"in": "*.py"}), {"a.py": (text, "")}))) == 4


def test_a_deleted_file_is_parsed_only_if_it_may_be_renamed_or_had_the_match(scans):
    changes = {f"{number}.py": (f"print({number}, 'unlike the rest')\n", None) for number in range(5)}
    changes |= {"old.py": (f"{FILLER}print('a')\n", None), "new.py": (None, f"{FILLER}print('edited')\n")}
    changes |= {"gone.py": ("a = print(word, é, [])\n", None), "b.py": (None, "print(word,\n é, []\n)\nprint(other)\n")}
    assert located(verdict_of(NO_PRINT, changes)) == ["b.py:4"]
    assert sum(map(len, scans)) == 4


@pytest.mark.parametrize(
    ("command", "findings"),
    [
        ("git mv src/a.py src/b.py", []),
        ("git mv src/a.py src/b.py; cp src/b.py src/c.py", ["src/c.py:1"]),
        ("git mv src/a.py src/b.py; echo 'print(1)' > src/d.py; echo x >> src/d.py", ["src/d.py:1"]),
        ("git mv other.py src/b.py", ["src/b.py:1"]),
        ("git mv src/a.txt src/b.py", ["src/b.py:1"]),
    ],
)
def test_a_file_that_only_moves_keeps_its_debt_if_the_rule_read_it_before(project, command, findings):
    rule = short(forbidCode="print($$$)", **{"in": "src/**"})
    project.adopt(rule, {"src/a.py": "print(1)\n", "src/a.txt": "print(2)\n", "other.py": "print(3)\n"})
    result = project.run(f"{command}; git add -A; pdks check")
    assert re.findall(r"^(\S+:\d+): block", result.err, re.MULTILINE) == findings


@pytest.mark.parametrize(
    ("old", "new"), [("(a\n  .b\n  .\n  print(1))\n", "(\n  print(1))\n"), ("(a.\nprint(1))\n", "(\nprint(1))\n")]
)
def test_a_call_is_new_when_the_name_in_front_of_it_goes(old, new):
    assert len(located(verdict_of(NO_PRINT, {"a.py": (old, new)}))) == 1


def wrapped(*arguments):
    return "".join(f"print(\n    {each},\n)\n" for each in arguments)


@pytest.mark.parametrize("key", ["forbidCode", "keepCode"])
@pytest.mark.parametrize("staying", [["two", "three"], ["one", "three"], ["one", "two"]])
def test_one_of_several_matches_that_start_alike_may_move_to_another_file(key, staying):
    [moved] = {"one", "two", "three"} - set(staying)
    there = {"a.py": (wrapped("one", "two", "three"), wrapped(*staying)), "b.py": ("", wrapped(moved))}
    back = {path: (new, old) for path, (old, new) in there.items()}
    rule = short(**{key: "print($$$)", "in": "*.py"})
    assert not located(verdict_of(rule, there)) and not located(verdict_of(rule, back))


def test_of_matches_that_start_alike_the_new_or_the_lost_one_is_reported():
    assert located(verdict_of(NO_PRINT, {"a.py": (wrapped("old"), wrapped("new", "old"))})) == ["a.py:1"]
    keep = short(keepCode="print($$$)", **{"in": "*.py"})
    assert located(verdict_of(keep, {"a.py": (wrapped("lost", "kept"), wrapped("kept"))})) == ["a.py:1"]


def test_a_match_may_be_edited_into_what_another_was():
    assert not located(verdict_of(NO_PRINT, {"a.py": (wrapped(1, 2), wrapped(2, 3).replace(")\np", ")\n\np"))}))


def test_a_file_may_hand_a_match_on_and_take_another_in_its_place():
    changes = {"a.py": ("print(1)\n", "print(2)\n"), "b.py": ("print(2)\n", ""), "c.py": ("", "print(1)\n")}
    assert not located(verdict_of(NO_PRINT, changes))


@pytest.mark.parametrize(
    ("scope", "code", "name", "text"),
    [
        ("*.ts", "$X as $TSFixMe", "a.ts", "a as $TSFixMe"),
        ("*.js", "import { $, $$, browser } from 'a'", "a.js", "import { $, $$, browser } from 'a'"),
        ("*.java", {"pattern": "A$B.f()"}, "a.java", "class A { int a = A$B.f(); }"),
        ("*.rb", "Process.kill($S, $$)", "a.rb", "Process.kill(9, $$)"),
        ("*.lua", "local $X = {...}", "a.lua", "local a = {...}"),
        ("*.sh", "touch $$$name", "a.sh", "touch $$$name"),
        ("*.go", "f(`$$$select$$$`)", "a.go", "package a\nvar a = f(`a select b`)"),
        ("*", {"pattern": "rm a$HOME"}, "a.sh", "rm a$HOME"),
        (".zsh", "eval $$$", ".zsh/a.zsh", "eval a"),
        (
            "*.py",
            {"any": [{"pattern": "f($A)"}, {"pattern": "g($$$A)"}], "constraints": {"A": {"regex": "a"}}},
            "a.py",
            "f(a)",
        ),
    ],
)
def test_what_only_looks_like_a_slip_is_taken_as_written(project, scope, code, name, text):
    project.adopt(short(forbidCode=code, **{"in": scope}))
    assert re.findall(r"^(\S+):\d+: block", project.check({name: f"{text}\n"}).err, re.MULTILINE) == [name]


FAR = "    a = 1\n" * 4


@pytest.mark.parametrize("other_files", [0, 5])
@pytest.mark.parametrize(
    ("name", "code", "old", "new"),
    [
        ("a.ts", "db.drop($$$)", "db\n  ?.table\n  .drop();\n", "db\n  .drop();\n"),
        ("a.go", "db.Drop($$$)", "var a = db.\n  Table(). // B\n  Drop()\n", "var a = db.\n  Drop()\n"),
        (
            "a.py",
            {"kind": "import_statement ~ function_definition"},
            f"if a:\n{FAR}def f(): pass\n",
            f"import os\nif a:\n{FAR}def f(): pass\n",
        ),
        (
            "a.py",
            {"kind": "function_definition", "inside": {"kind": "module:has(import_statement)"}},
            "def f(): pass\na\nb\nc\n",
            "def f(): pass\na\nb\nc\nimport os\n",
        ),
    ],
)
def test_an_edit_of_another_line_makes_a_match(project, other_files, name, code, old, new):
    project.adopt(short(forbidCode=code, **{"in": name}), {name: old})
    result = project.check({name: new, **{f"{number}.txt": "a\n" for number in range(other_files)}})
    assert re.findall(r"^(\S+):\d+: block", result.err, re.MULTILINE) == [name]
