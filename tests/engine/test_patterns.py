"""A plain pattern finds the forms that its author has in mind, and no others."""

import pytest
from engine_kit import short, verdict_of

from covenant.syntax.php import with_html_as_strings

# Where the statements of an example stand.
BODIES = {
    "c": "void f() { … }",
    "cpp": "void f() { … }",
    "cs": "class C { void F() { … } }",
    "go": "package p\nfunc f() { … }",
    "java": "class C { void f() { … } }",
    "kt": "fun f() { … }",
    "rs": "fn f() { … }",
}


def check(extension, code, matching, others, *, around="…"):
    """Each of `matching` has exactly one finding."""
    texts = {f"{number}.{extension}": text for number, text in enumerate(matching + others)}
    changes = {name: (None, around.replace("…", text) + "\n") for name, text in texts.items()}
    verdict = verdict_of(short(forbidCode=code, **{"in": f"*.{extension}"}), changes)
    assert sorted(texts[finding.path] for finding in verdict.refusals()) == sorted(matching)


def cases(*rows):
    return pytest.mark.parametrize(("extension", "code", "matching", "others"), rows)


@cases(
    ("rs", ".unwrap()", ["a.b().unwrap();", "m!(a.unwrap());"], ["unwrap();"]),
    ("ts", ".then($$$)", ["a.then(b)", "a?.then(b)", "a.then<B>(b)"], ["then(b)"]),
    ("swift", ".padding($$$)", ["Text(a)\n.padding(1)"], ["padding(1)"]),
    ("php", "->dump()", ["$a->dump();", "$a?->dump();"], ["dump();"]),
    ("cpp", "->release()", ["a->release();"], ["release();"]),
    ("rb", "$X.send($$$)", ["a&.send(:b)", "a.send :b"], ["send(:b)"]),
    ("rb", 'require "pry"', ["require('pry')"], ["require 'irb'"]),
    ("rb", "Time.now", ["::Time.now"], ["My::Time.now"]),
    ("rb", "scope { $$$ }", ["scope do\na\nend"], ["scope(a)"]),
    ("rb", "scope do $$$ end", ["scope { a }"], ["scope(a)"]),
    ("kt", "launch($$$)", ["launch { a }", "launch(b) { a }", "launch<B>()"], ["a.launch()"]),
    ("kt", "launch { $$$ }", ["launch(b) { a }", "launch<B> { a }"], ["launch(b)"]),
    ("swift", "main.async($$$)", ["main.async { a() }"], ["main.async[a]"]),
    ("swift", "String(format: $$$)", ["String(format: a, b)", "String(format: a)"], ["String(a)"]),
    ("cs", "$S.Get($$$)", ["a.Get<B>();"], ["a.Got<B>();"]),
    ("cs", "new Client($$$)", ["var a = new Client { B = 1 };"], ["var a = new Server { B = 1 };"]),
    ("java", "new Vector($$$)", ["a = new Vector<>();", "a = new Vector<B>(1);"], ["a = new List<>();"]),
    ("cpp", "new $T($$$)", ["a = new B;", "a = new B{1};"], ["a = B(1);"]),
    ("cpp", "delete $X", ["delete[] a;"], []),
    ("cpp", "make_shared($$$)", ["a = std::make_shared<B>(1);"], []),
    ("php", "new DateTime($$$)", ["new \\DateTime(1);", "new DateTime;"], ["new My\\DateTime(1);"]),
    ("php", "DB::$M($$$)", ["\\DB::raw(1);"], ["My\\DB::raw(1);"]),
    ("php", "exit($$$)", ["exit;", "exit(1);"], ["$exit;"]),
    ("rs", "panic!", ["panic!(a);", "std::panic!();"], ["my::panic!();"]),
    ("ts", "process.env.$X", ["process.env?.A"], ["process.env"]),
)
def test_a_call_in_any_form(extension, code, matching, others):
    check(extension, code, matching, others, around=BODIES.get(extension, "…"))


@cases(
    ("py", "except Exception:", ["try: a\nexcept Exception as e: b"], ["try: a\nexcept E as Exception: b"]),
    ("ts", "catch ($E)", ["try {} catch (e: unknown) { a }"], ["try {} catch { a }"]),
    ("ts", "else", ["if (a) b; else c", "if (a) {} else {}"], ["if (a) b"]),
    ("java", "catch (Exception $E)", ["try {} catch (final Exception e) { a(); }"], ["try {} catch (E e) {}"]),
    ("cs", "catch (Exception) { $$$ }", ["try {} catch (Exception e) { a(); }"], ["try {} catch (E e) {}"]),
    ("cs", "if ($A == null)", ["if (a == null) return;", "if (a == null) { b(); }"], ["if (a != null) b();"]),
    ("cs", "lock (this) { $$$ }", ["lock (this) { if (a) {} b(); }", "lock (this) {}"], ["lock (a) {}"]),
    ("c", "for (;;)", ["for (;;) a();", "for (;;) { a(); }"], ["for (; a;) b();", "for (;; a) b();"]),
    ("php", "catch (Exception $E)", ["try {} catch (\\Exception $e) { a(); }"], ["try {} catch (E $e) {}"]),
    ("php", "global $X", ["global $a;"], ["static $a;"]),
    ("go", "if $E != nil { return $E }", ["if e := g(); e != nil { return e }"], ["if e != nil { return d }"]),
    ("rs", "_ => $E", ["match a { 1 => b, _ => c, }"], ["match a { 1 => b, d => c }"]),
    ("py", "except E", ["try: a\nexcept (D, E) as e: b"], ["try: a\nexcept (D, F): b"]),
    ("py", "with open($$$) as $F:", ["with a(), open(b) as c: d"], ["with a() as c: open(b)"]),
    ("rb", "unless $C", ["unless a\nb\nend", "b unless a"], ["b if a"]),
    ("php", "else", ["if ($a) {} else { b(); }"], ["if ($a) {}"]),
    ("php", "throw new E($$$)", ["throw new \\E(1);"], ["throw new F(1);"]),
    ("js", "return;", ["return;"], ["return a;"]),
    ("go", "if $C { return }", ["if a { return }"], ["if a { return b }"]),
    ("py", "except $E: raise", ["try: a\nexcept E: raise"], ["try: a\nexcept E: raise F"]),
    ("cs", "catch { throw; }", ["try {} catch { throw; }"], ["try {} catch { throw e; }"]),
)
def test_a_statement_or_its_head(extension, code, matching, others):
    check(extension, code, matching, others, around=BODIES.get(extension, "…"))


@cases(
    ("py", "except $E: pass", ["try: a\nexcept E:  # why\n  pass"], ["try: a\nexcept E:\n  # pass\n  b"]),
    ("py", "f(a, shell=True)", ["f(a,  # why\n  shell=True,\n)"], ["f(a,  # why\n  shell=True, b=1)"]),
    ("py", "a not in f(g($X))", ["a not in f(  # why\n  g(1))"], ["a in f(  # why\n  g(1))"]),
    ("py", "f(g())", ["f(  # why\n  g())"], ["f(  # why\n  g(a))", "f(g(), a)"]),
    ("ts", "[g($A)]", ["a = [/* why */ g(b)]"], ["a = [g(b), c]", "a = [c, g(b)]"]),
    ("php", "query($A . $B)", ["query(/* why */ $a . $b);"], ["query($a + $b);"]),
    ("py", "f('a')", ["f(  # why\n  'a')"], ["f(  # why\n  'ab')"]),
    ("ts", "f(g($A), $$$)", ["f(/* why */ g(a), b, c)"], ["f(b, /* why */ g(a))", "a.f(/* why */ g(a))"]),
    ("go", "if $E != nil { return $E }", ["if e != nil { /* why */ return e }"], ["if e != nil { /* e */ return d }"]),
    ("java", "if ($A) { log($A); }", ["if (a) { /* why */ log(a); }"], ["if (a) { /* why */ log(a); b(); }"]),
    ("swift", "$V.weight(.bold)", ["a?.weight(/* why */ .bold)"], ["a.weight(/* why */ .light)"]),
    ("ts", "// @ts-ignore", ["//@ts-ignore: why"], ["// @ts-ignored", "// not @ts-ignore"]),
)
def test_a_comment_hides_no_match(extension, code, matching, others):
    check(extension, code, matching, others, around=BODIES.get(extension, "…"))


@cases(
    ("ts", 'import { a } from "m"', ["import b, { c, a as d } from 'm'"], ["import { c as a } from 'm'"]),
    (
        "ts",
        'import { $$$ } from "m"',
        ["import b, { a } from 'm'"],
        ["import type { a } from 'm'", "import a from 'm'"],
    ),
    ("ts", "import { $A as $B } from $M", ["import { a, b as c } from 'm'"], ["import { a } from 'm'"]),
    ("ts", 'import "m"', ["import 'm'"], ["import a from 'm'"]),
    ("ts", 'import {} from "m"', ["import {} from 'm'"], ["import { a } from 'm'"]),
    ("go", 'import "log"', ['import l "log"', 'import (\nl "log"\n)'], ['import log "a"']),
    ("go", "import . $P", ['import . "a"', 'import (\n. "a"\n"b"\n)'], ['import "a"']),
    ("rs", "use a::b::C;", ["pub use a::b::C;", "use a::{d, b::{E, C as F}};"], ["use a::{d::C, b::E};"]),
    ("rs", "use a::$X;", ["use a::{B, C};"], ["use b::{a, C};"]),
    ("java", "import $P.*;", ["import static a.B.*;"], ["import a.B;"]),
    ("java", "import a.B.c;", ["import static a.B.c;"], ["import static a.B.d;"]),
    ("cpp", "#include <bits/$$$>", ["#include <bits/a.h>"], ["#include <a.h>"]),
    ("swift", "import UIKit", ["@preconcurrency import UIKit"], ["import SwiftUI"]),
)
def test_an_import_may_bring_more(extension, code, matching, others):
    check(extension, code, matching, others)


@cases(
    ("rs", "struct $S;", ["pub struct A;"], ["struct A(u8);", "pub struct A<T>(T);"]),
    ("rs", "struct $S($$$);", ["pub struct A(u8);"], ["struct A;"]),
    ("rs", "impl Deref for $T", ["impl<T> Deref for A<T> {}"], ["impl Drop for A {}"]),
    ("rs", "impl $T { $$$ }", ["impl<T> A<T> {}"], ["impl Drop for A {}"]),
    ("rs", "fn $F($$$) -> Result<$T, String>", ["pub fn f() -> Result<A, String> {}"], ["fn f() -> Result<A, E> {}"]),
    ("ts", "let $X = $V", ["let a: B = 1"], ["const a = 1", "let a: B"]),
    ("ts", "let $A = $B, $C = $D", ["let a = 1, b = 2"], ["let a = 1"]),
    ("ts", "class $C implements A", ["class B extends C implements D, A {}"], ["class B extends A {}"]),
    ("py", "class $C(Base):", ["class A(Mixin, Base): a"], ["class A(B[Base]): a"]),
    ("py", "class $C($A, $B):", ["class A(B, C): a"], ["class A(B): a"]),
    ("py", "def $F($$$, $A=[], $$$):", ["def f(a, b: list = []): c"], ["def f(a: list = [1]): c"]),
    ("swift", "class $C: Base", ["class A: B, Base {}"], ["class Base: B {}"]),
    ("swift", "func $F($$$) -> some View", ["private func f(a: B) -> some View { c }"], ["func f() -> Int { c }"]),
    ("cs", "class $C : IBase", ["class A : B, IBase {}"], ["class IBase : B {}"]),
    ("cs", "async void $M($$$)", ["class A { public async void F() => B(); }"], ["class A { void F() {} }"]),
    ("cs", "readonly $T $N;", ["class A { private readonly B b; }"], ["class A { B b; }"]),
    ("java", "throws Exception", ["class A { void f() throws B, Exception {} }"], ["class A { void f() throws B {} }"]),
    ("go", "func ($R $T) $F($$$) { $$$ }", ["func (a A) f(b B) error { c }"], ["func f(b B) { c }"]),
    ("cpp", "std::mutex $M;", ["class A { std::mutex a; };"], ["class A { B a; };"]),
    ("cpp", "void Seek() override { $$$ }", ["class A { void Seek() override { b(); } };"], []),
    ("php", "protected $guarded = [];", ["class A { protected $guarded = []; }"], ["class A { protected $a = []; }"]),
    ("ts", "const $F = ($$$) => $B", ["export const f = async (a) => b"], ["const f = g(a)"]),
    ("go", "var $N = $V", ["var a B = 1"], ["var a B"]),
    ("java", "Optional<$T> $N;", ["class A { private Optional<B> a; }"], ["class A { List<B> a; }"]),
    ("kt", "companion object", ["class A {\ncompanion object { val a = 1 }\n}"], ["object A"]),
    ("rb", "def method_missing", ["def method_missing(a)\nb\nend"], ["def other; end"]),
    ("rb", "class $C < Base", ["class A < ::Base; end"], ["class A < Based; end", "class Base; end"]),
)
def test_a_declaration_may_have_more(extension, code, matching, others):
    check(extension, code, matching, others)


@cases(
    ("py", "Optional[$T]", ["def f(a: Optional[int]): b", "A = Optional[int]"], ["a: List[int]"]),
    ("py", "$X: Any", ["def f(a: Any): b", "def f(a: Any = 1): b"], ["{a: Any}"]),
    ("php", "mixed", ["function f(mixed $a) {}"], ["f($mixed);"]),
    ("cpp", "std::shared_ptr", ["std::shared_ptr<A> a;"], ["std::unique_ptr<A> a;"]),
    ("tsx", "<button>", ["<button a>b</button>", "<button />"], ["<Button />"]),
    ("tsx", "<img src={$S} />", ["<img src={a} />"], ["<img src={a} alt='' />"]),
    ("tsx", "<div onClick={$H}>", ["<div a onClick={b} c>d</div>", "<div onClick={b} />"], ["<a onClick={b} />"]),
    ("rs", "&Vec<$T>", ["fn f(a: &Vec<u8>) {}"], ["fn f(a: Vec<u8>) {}"]),
    ("py", "isinstance($X, ($$$))", ["isinstance(a, (B, C))"], ["isinstance(a, B)"]),
    ("tsx", "autoFocus", ["<a autoFocus />"], ["a.autoFocus"]),
    (
        "rs",
        "#[allow(unused)]",
        ["#![allow(unused)]", "#[allow(a, unused)] fn f() {}"],
        ["#[allow(a::unused)] fn f() {}"],
    ),
    ("rs", "#[cfg(test)]", [], ["#[cfg(any(a, test))] fn f() {}"]),
    ("kt", "@Suppress", ['@file:Suppress("a")', '@Suppress("a") fun f() {}'], ["@Other fun f() {}"]),
    ("swift", "@Published", ["class A { @Published var a: B }"], ["class A { @State var a: B }"]),
    ("swift", "animated: false", ["f(a, animated: false)"], ["f(animated: true)"]),
    ("cs", "[Obsolete]", ["[A, Obsolete] class B {}"], ["[A] class Obsolete {}"]),
    ("cs", "#region", ["#region a\n#endregion"], []),
)
def test_types_attributes_and_elements(extension, code, matching, others):
    check(extension, code, matching, others)


@cases(
    (
        "ts",
        'import $$$ from "@ui/$$$"',
        ["import a from '@ui/a'", 'import { a, b } from "@ui/"'],
        ["import a from 'a'"],
    ),
    ("ts", 'import { a } from "../$$$"', ["import b, { c, a } from '../b'"], ["import { a } from './b'"]),
    ("go", 'import "old/$$$"', ['import (\n"a"\no "old/a"\n)', 'import "old/b"'], ['import "a/old/b"']),
    ("cpp", '#include "../$$$"', ['#include "../a.h"'], ['#include "ab/a.h"']),
    ("py", 'run("$$$DROP $$$", $$$)', ["run('a; DROP b')", 'run("DROP b", c)'], ["run('DROPS a')", "run(DROP)"]),
    ("py", '"$$$TODO$$$"', ["a = 'a TODO'"], ["a = 'done'"]),
    ("py", '"$$$Error"', ["a = 'KeyError'"], ["a = 'Mirror'"]),
    ("py", '"$$$START/a/$$$END"', ["a = 'b/a/c'"], ["a = 'b/c'"]),
    ("py", '"http://$$$"', ["a = 'http://b'"], ["a = 'https://b'", "# 'http://b'"]),
    ("py", 'f("$A", "$A")', ['f("a", "a")'], ['f("a", "b")']),
    ("py", 'run("$HOME/a")', ['run("$HOME/a")'], ['run("b/a")']),
)
def test_any_text_in_a_string(extension, code, matching, others):
    check(extension, code, matching, others)


@pytest.mark.parametrize("count", [10, 25, 70])
def test_a_long_pattern_is_not_too_deep_for_ast_grep(count):
    names = ", ".join(["a"] * count)
    check("py", f"f(g({names}))", [f"f(g({names}))"], [f"f(g({names}, a))"])


IN_A_MACRO = "fn f() { m!(a.unwrap()); }"
UNWRAP = {"pattern": "$X.unwrap()"}


@cases(
    ("rs", {"any": [UNWRAP, {"pattern": "$X.expect($$$)"}]}, [IN_A_MACRO], []),
    (
        "rs",
        UNWRAP | {"not": {"inside": {"kind": "mod_item", "stopBy": "end"}}},
        [IN_A_MACRO],
        [f"mod tests {{ {IN_A_MACRO} }}", f"m! {{ mod tests {{ {IN_A_MACRO} }} }}"],
    ),
    # What these ask about the call cannot be known there.
    ("rs", UNWRAP | {"constraints": {"X": {"regex": "lock"}}}, [], [IN_A_MACRO]),
    ("rs", UNWRAP | {"not": {"regex": "^a"}}, [], [IN_A_MACRO]),
    ("rs", UNWRAP | {"inside": {"pattern": "fn $X() { $$$ }", "stopBy": "end"}}, [], [IN_A_MACRO]),
)
def test_a_rule_about_where_a_call_stands_finds_it_in_a_macro(extension, code, matching, others):
    check(extension, code, matching, others)


@pytest.mark.parametrize("string", ['"{$a["?>"]}"', '"{$a[\'"\']} ?>"', '"{$a"', r'"\{$a"'])
def test_a_closing_tag_in_a_php_string_hides_nothing(string):
    text = f"<?php $b = {string}; eval($b);"
    assert with_html_as_strings(f"{text} ?>\n").startswith(text)


@cases(
    ("py", "$X[:$N]", ["a[:1]", "a[ # b\n:1]"], ["a[::2]"]),
    ("py", "f((yield $X))", ["f((yield a))"], ["f((yield from a))"]),
    ("go", "make(chan $T)", ["var a = make(chan int)"], ["var a = make(chan<- int)"]),
    ("rs", "f([$A, $B])", ["f([a, b]);", "f(/* c */ [a, b,]);"], ["f([a; b]);"]),
    ("rs", "f(vec![$A, $B])", ["f(vec![a, b]);"], ["f(vec![a + b]);"]),
    ("rb", "def $M; end", ["def a\nend", "def a\n# b\nend"], ["def a\nb\nend"]),
    ("ts", "lock($$$)", ["lock(a)"], ["class A { lock(a) { b } }"]),
    ("cs", "lock ($$$)", ["class A { void F() { lock (a) { b(); } } }"], []),
)
def test_other_code_of_a_like_shape_is_not_found(extension, code, matching, others):
    check(extension, code, matching, others)


@cases(
    (
        "py",
        {"pattern": "f(g($$$A))", "inside": {"pattern": "def h($$$A): $$$", "stopBy": "end"}},
        ["def h(a): f(g(a))", "def h(a) -> B: f(g(a))"],
        ["def h(a): f(g(b))"],
    ),
    (
        "py",
        {"pattern": "f(g($$$A))", "not": {"follows": {"pattern": "h(g($$$A))", "stopBy": "end"}}},
        ["[h(g(a)), f(g(b))]"],
        ["[h(g(a)), f(g(a))]"],
    ),
    ("py", ["f(g($$$A))", "h(g($$$A))"], ["f( # b\ng(a))"], []),
)
def test_a_run_of_nodes_is_the_same_in_each_pattern_that_names_it(extension, code, matching, others):
    check(extension, code, matching, others)


@cases(
    ("py", "f($$$, $A)", ["f(a)", "f(a, b, c)"], ["f()"]),
    ("py", "f($$$, $K=$V)", ["f(a=1, b=2)"], ["f(a=1, *b)"]),
    ("py", "f($$$, $A, $A)", ["f(b, a, a)"], ["f(a, a, b)"]),
    ("py", "with open($$$) as $F:", ["with c, open(a) as b: d", "with (open(a) as b, c): d"], ["with open(a): b"]),
    ("py", "def $F($$$, $A=[], $$$)", ["def a(b=1, c=[]) -> D: e", "def a(*, b=1, c: D = []): e"], ["def a(b=[1]): c"]),
    ("ts", "it($$$, ($$$) => $B)", ["it(() => a, (): B => c)"], ["it(() => a, b)"]),
    ("go", "func $F($$$, ctx C, $$$)", ["func a(ctx C) {}", "func a(b B, d D, ctx C) E {}"], ["func a(ctx B) {}"]),
    ("go", "var $X = $Y", ["var a = 1", "var (\na = 1\nb B\n)"], ["var (\na B\n)"]),
    ("kt", "fun $F($$$, $B: Boolean, $$$)", ["private fun a(b: B, c: C, d: Boolean): E {}"], ["fun a(b: B) {}"]),
    ("swift", "func $F($$$, $B: Bool, $$$)", ["func a(b: B, c: C, d: Bool) -> E {}"], ["func a(b: B) {}"]),
    ("php", "function $F($$$, bool $B, $$$)", ["function a($b, C $c, bool $d): E {}"], ["function a(B $b) {}"]),
    ("c", "char *$F($$$, int $N)", ["char *a(int b, int c) {}", "char *a(int b);"], ["char *a(int b, long c) {}"]),
)
def test_any_number_of_parts_may_come_first(extension, code, matching, others):
    check(extension, code, matching, others)


def constrained(code, **constraint):
    return {"pattern": code, "constraints": {"A": constraint}}


@cases(
    ("py", constrained("f($$$, $A, $$$)", kind="true"), ["f(True)", "f(a, b, True, c)"], ["f(a, g(True))"]),
    ("py", constrained("f($$$, $A=$V, $$$)", regex="^x$"), ["f(a, y=1, x=2)"], ["f(x, y=x)"]),
    ("py", constrained("from $M import $A", regex="^_"), ["from a import (b, _c as d)"], ["from _a import b as _c"]),
    ("py", constrained("def $F($$$, $P=$A, $$$)", kind="list"), ["def a(b=1, c=[2]) -> D: e"], ["def a(b=1): []"]),
    ("rb", constrained("f($$$, $A)", kind="nil"), ["f(a, nil)", "f a, nil"], ["f(nil, a)", "f nil, a"]),
    ("ts", constrained("import { $A } from 'm'", regex="^_"), ["import { b, _c } from 'm'"], ["import { b } from 'm'"]),
    ("ts", constrained("const $A = $V", regex="^_"), ["const b = 1, _c = 2"], ["const b = _c"]),
    ("java", constrained("class $C implements $A", regex="^S"), ["class B implements R, S {}"], ["class S {}"]),
    ("py", constrained("f($B, $A)", pattern="g($B)"), ["f(a, g(a))"], ["f(a, g(b))"]),
)
def test_a_constraint_is_tried_on_each_part_that_fits(extension, code, matching, others):
    check(extension, code, matching, others)
