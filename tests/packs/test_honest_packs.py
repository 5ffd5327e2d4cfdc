"""Each language's idioms under `honest-tests` and `honest-checks`: exactly the rules named here must speak."""

import json
import re

import pytest
from engine_kit import policy_of, short, verdict_of

from covenant.core.errors import Failure
from covenant.rules.sources.code import CodeSource
from covenant.syntax import astgrep

# A test file of each language, with a place for a marker, a name and a body, and an exact assertion.
FILES = {
    "test_a.py": ("{marker}\ndef {name}():\n    {body}\n", "test_a", "assert total() == 3"),
    "a.test.ts": ("{marker}\n{name}('adds', async () => {{\n  {body}\n}})\n", "it", "expect(total()).toBe(3);"),
    "a_test.go": (
        "package a\n{marker}\nfunc {name}(t *testing.T) {{\n\t{body}\n}}\n",
        "TestA",
        "assert.Equal(t, 3, total())",
    ),
    "lib.rs": ("{name}\n{marker}\nfn adds() {{\n    {body}\n}}\n", "#[test]", "assert_eq!(total(), 3);"),
    "ATest.java": (
        "class ATest {{\n{marker}\n{name}\nvoid adds() {{\n{body}\n}}\n}}\n",
        "@Test",
        "assertEquals(3, total());",
    ),
    "ATest.kt": (
        "class ATest {{\n{marker}\n{name}\nfun adds() {{\n{body}\n}}\n}}\n",
        "@Test",
        "assertEquals(3, total())",
    ),
    "ATests.cs": (
        "class ATests {{\n{marker}\n{name}\nvoid Adds() {{\n{body}\n}}\n}}\n",
        "[Fact]",
        "Assert.Equal(3, Total());",
    ),
    "a_spec.rb": ("{marker}\n{name} 'adds' do\n  {body}\nend\n", "it", "expect(total).to eq(3)"),
    "ATest.php": (
        "<?php\nclass ATest {{\n{marker}\nfunction {name}() {{\n{body}\n}}\n}}\n",
        "testA",
        "$this->assertSame(3, total());",
    ),
}

# The file, what changes in it, its new text (where `…` is the assertion), and the rules that speak.
EDITS = """
test_a.py   marker  @pytest.mark.skip                                          python
test_a.py   marker  @pytest.mark.xfail(⏎    reason='x',⏎)                      python
test_a.py   marker  @pytest.mark.xfail(⏎    PYPY,⏎    reason='x',⏎)            conditional-skip
test_a.py   marker  @pytest.mark.xfail(condition=PYPY)                         conditional-skip
test_a.py   marker  @pytest.mark.skipif(⏎    True, reason='x')                 python
test_a.py   marker  @pytest.mark.skipif(WINDOWS, reason='x')                   conditional-skip
test_a.py   marker  @unittest.skip('x')                                        python
test_a.py   marker  @expectedFailure                                           python
test_a.py   marker  @skipUnless(False, 'x')                                    python
test_a.py   marker  @mark.parametrize('a', [⏎        param(1, marks=[⏎            mark.skip])])  python
test_a.py   marker  pytestmark = pytest.mark.skip                              python
test_a.py   marker  if PYPY:⏎    pytestmark = pytest.mark.skip                 conditional-skip
test_a.py   marker  pytest.skip('x', allow_module_level=True)                  python
test_a.py   marker  try: import ssl⏎except ImportError: pytest.skip('x')       conditional-skip
test_a.py   marker  def needs_ssl():⏎    pytest.skip('x')                      conditional-skip
test_a.py   marker  def hook(item):⏎    slow = pytest.mark.skip(reason='x')    conditional-skip
test_a.py   marker  '''⏎@pytest.mark.skip⏎'''                                  -
test_a.py   marker  class TestB:⏎  def test_b(self):⏎    self.skipTest('x')    python
test_a.py   marker  class TestB:⏎  def test_b(self):⏎    pytest.skip('x')      skip-in-body
test_a.py   marker  __test__ = False                                           left-out-by-config
test_a.py   body    pytest.skip(⏎        'x'⏎    )⏎    …                       python
test_a.py   body    with a:⏎        pytest.xfail('x')⏎    …                    python
test_a.py   body    if True:⏎        pytest.skip('x')⏎    …                    python
test_a.py   body    if a: pytest.skip('x')⏎    …                               conditional-skip
test_a.py   body    …⏎    if a:⏎        return⏎    pytest.skip('x')            conditional-skip
test_a.py   body    raise unittest.SkipTest('x')⏎    …                         skip-in-body
test_a.py   body    request.applymarker(pytest.mark.xfail(reason='x'))⏎    …   skip-in-body
test_a.py   body    if a: request.applymarker(pytest.mark.xfail())⏎    …       conditional-skip
test_a.py   body    assert total() == 4                                        -
test_a.py   body    assert (⏎        total()⏎        == 3⏎    )                -
test_a.py   body    …⏎    assert total() is not None                           -
test_a.py   body    assert total()                                             vague-assertion
test_a.py   body    assert total() > 0                                         vague-assertion
test_a.py   body    assert total() in (3, 4)                                   vague-assertion
test_a.py   body    assert total() == 3 or total() == 4                        vague-assertion
test_a.py   body    assert total() == 3 or True                                idle-assertion vague-assertion
test_a.py   body    assert total() == total()                                  idle-assertion
test_a.py   body    …⏎    assert True                                          idle-assertion
test_a.py   body    …⏎    assert (a == 1, 'x')                                 idle-assertion
test_a.py   body    …⏎    self.assertTrue(True)                                idle-assertion
test_a.py   body    …⏎    self.assertEqual(a, a)                               idle-assertion
test_a.py   body    try:⏎        …⏎    except AssertionError:⏎        pass     idle-assertion
test_a.py   body    try:⏎        …⏎    except KeyError:⏎        pass           -
test_a.py   body    if False:⏎        …                                        idle-assertion
test_a.py   body    return⏎    …                                               early-return
test_a.py   body    'Adds.'⏎    if CI:⏎        return⏎    …                    early-return
test_a.py   body    def f():⏎        return None⏎    …                         -
test_a.py   body    pass                                                       assertions empty-test
test_a.py   body    '''⏎    …⏎    '''                                          assertions
test_a.py   name    _test_a                                                    lost-test
test_a.py   name    test_b                                                     -
a.test.ts   name    it.only                                                    javascript
a.test.ts   name    test.concurrent.skip.each([1])                             javascript
a.test.ts   name    it⏎  .skip                                                 javascript
a.test.ts   name    it['skip']                                                 javascript
a.test.ts   name    it.todo                                                    javascript
a.test.ts   name    xit                                                        javascript
a.test.ts   name    fit                                                        javascript
a.test.ts   name    test.skipIf(true)                                          javascript
a.test.ts   name    test.skipIf(windows)                                       conditional-skip
a.test.ts   name    (windows ? it.skip : it)                                   conditional-skip
a.test.ts   name    later                                                      lost-test
a.test.ts   marker  test.describe.serial.only('a', () => {})                   javascript
a.test.ts   marker  test.skip(name, async () => { a() })                       javascript
a.test.ts   marker  test('b', { skip: 'x' }, () => { a() })                    javascript
a.test.ts   marker  test('b', { skip: windows }, () => { a() })                conditional-skip
a.test.ts   marker  if (windows) { it.skip('b', () => { a() }) }               conditional-skip
a.test.ts   marker  test.skip(({ mobile }) => mobile, 'x')                     conditional-skip
a.test.ts   marker  it.todo('b'); model.fit('a'); list({ skip: true })         -
a.test.ts   marker  lint(`⏎it.only('b', () => {})⏎`)                           -
a.test.ts   body    test.skip();⏎…                                             javascript
a.test.ts   body    test.fixme(true, 'x');⏎…                                   javascript
a.test.ts   body    if (a) test.skip();⏎…                                      conditional-skip
a.test.ts   body    ctx.skip();⏎…                                              skip-in-body
a.test.ts   body    context.skip(windows, 'x');⏎…                              conditional-skip
a.test.ts   body    if (a) { pending('x') }⏎…                                  conditional-skip
a.test.ts   body    expect(total()).toEqual(4)                                 -
a.test.ts   body    expect(total()).toBeGreaterThan(0)                         vague-assertion
a.test.ts   body    expect(total()).not.toBe(0)                                vague-assertion
a.test.ts   body    expect(total()).toEqual(expect.any(Number))                vague-assertion
a.test.ts   body    expect(true).toBe(true)                                    idle-assertion
a.test.ts   body    expect(total());                                           idle-assertion
a.test.ts   body    try { … } catch {}                                         idle-assertion
a.test.ts   body    try { a(); … } catch (e) { expect(e).toBe(b) }             -
a.test.ts   body    return;⏎…                                                  early-return
a.test.ts   body    if (process.env.CI) return;⏎…                              early-return
a.test.ts   body    // …                                                       assertions empty-test
a.test.ts   body    /*⏎…⏎*/                                                    assertions
a_test.go   body    t.Skip("x")⏎…                                              go
a_test.go   body    s.T().Skipf("x")⏎…                                         go
a_test.go   body    if short { t.SkipNow() }⏎…                                 conditional-skip
a_test.go   body    t.Run("b", func(t *testing.T) { t.Skip() })⏎…              skip-in-body
a_test.go   body    reader.Skip(4)⏎…                                           -
a_test.go   marker  var _ = FIt("b", func() { a() })                           go
a_test.go   marker  func skipOnArm(t *testing.T) { t.Skip() }                  conditional-skip
a_test.go   body    assert.NotNil(t, total())                                  vague-assertion
a_test.go   body    …⏎assert.True(t, true)                                     idle-assertion
a_test.go   body    assert.Equal(t, got, got)                                  idle-assertion
a_test.go   body    return⏎…                                                   early-return
a_test.go   body    a()⏎if tt.fails {⏎return⏎}⏎…                               -
a_test.go   body    t.Log(total())                                             assertions
a_test.go   name    testA                                                      lost-test
lib.rs      marker  #[ignore]                                                  rust
lib.rs      marker  #[cfg_attr(test, ignore)]                                  rust
lib.rs      marker  #[cfg_attr(⏎    miri,⏎    ignore⏎)]                        conditional-skip
lib.rs      body    …⏎rt_test! { #[test] #[ignore] fn b() {} }                 rust
lib.rs      body    assert!(total() > 0);                                      vague-assertion
lib.rs      body    …⏎assert!(true);                                           idle-assertion
lib.rs      body    assert_eq!(a, a);                                          idle-assertion
lib.rs      body    return;⏎…                                                  early-return
lib.rs      body    // …                                                       assertions empty-test
lib.rs      name    // #[test]                                                 lost-test
lib.rs      name    #[tokio::test]                                             -
ATest.java  marker  @org.junit.Ignore                                          java
ATest.java  marker  @EnabledOnOs(LINUX)                                        conditional-skip
ATest.java  name    @Test(⏎enabled = false)                                    java
ATest.java  body    Assumptions.assumeTrue(false);⏎…                           java
ATest.java  body    assumeTrue(docker());⏎…                                    conditional-skip
ATest.java  body    if (a) throw new SkipException("x");⏎…                     conditional-skip
ATest.java  body    assertNotNull(total());                                    vague-assertion
ATest.java  body    …⏎assertTrue(true);                                        idle-assertion
ATest.java  body    try { … } catch (AssertionError e) {}                      idle-assertion
ATest.java  body    if (true) return;⏎…                                        early-return
ATest.java  name    // @Test                                                   lost-test
ATest.kt    marker  @Ignore("x")                                               kotlin
ATest.kt    marker  @DisabledOnOs(WINDOWS)                                     conditional-skip
ATest.kt    marker  init { xtest("b") { a() } }                                kotlin
ATest.kt    marker  init { test("b").config(enabled = false) { a() } }         kotlin
ATest.kt    marker  init { "!b" { a() } }                                      kotlin
ATest.kt    body    assumeTrue(false)⏎…                                        kotlin
ATest.kt    body    assumeFalse(windows)⏎…                                     conditional-skip
ATest.kt    body    total() shouldBe 4                                         -
ATest.kt    body    assertNotNull(total())                                     vague-assertion
ATest.kt    body    …⏎assertTrue(true)                                         idle-assertion
ATest.kt    body    assertEquals(a, a)                                         idle-assertion
ATest.kt    body    return⏎…                                                   early-return
ATest.kt    name    // @Test                                                   lost-test
ATests.cs   name    [Fact(Skip = "x")]                                         csharp
ATests.cs   name    [Test, Ignore("x")]                                        csharp
ATests.cs   name    [Fact(Skip = "x", SkipWhen = nameof(Windows))]             conditional-skip
ATests.cs   marker  [Explicit]                                                 csharp
ATests.cs   body    Assert.Inconclusive("x");⏎…                                csharp
ATests.cs   body    if (a) { Assert.Ignore("x"); }⏎…                           conditional-skip
ATests.cs   body    Skip.If(windows);⏎…                                        conditional-skip
ATests.cs   body    Assert.NotNull(Total());                                   vague-assertion
ATests.cs   body    …⏎Assert.True(true);                                       idle-assertion
ATests.cs   body    return;⏎…                                                  early-return
ATests.cs   name    // [Fact]                                                  lost-test
a_spec.rb   name    xit                                                        ruby
a_spec.rb   name    fit                                                        ruby
a_spec.rb   name    skip                                                       ruby
a_spec.rb   marker  RSpec.xdescribe Cart do⏎end                                ruby
a_spec.rb   marker  describe Cart, :skip do⏎end                                ruby
a_spec.rb   marker  it 'b', skip: 'x' do⏎a⏎end                                 ruby
a_spec.rb   marker  it 'b', skip: windows? do⏎a⏎end                            conditional-skip
a_spec.rb   marker  let(:order) { pending }⏎create(:order, :pending)           -
a_spec.rb   body    skip⏎…                                                     ruby
a_spec.rb   body    pending('x')⏎…                                             ruby
a_spec.rb   body    skip 'x' unless ssl?⏎…                                     conditional-skip
a_spec.rb   body    orders.skip(1)⏎skip = 2⏎…                                  -
a_spec.rb   body    expect(total).to be_truthy                                 vague-assertion
a_spec.rb   body    …⏎assert true                                              idle-assertion
a_spec.rb   body    next⏎…                                                     early-return
ATest.php   body    self::markTestIncomplete();⏎…                              php
ATest.php   body    if (!ssl()) { $this->markTestSkipped('x'); }⏎…             conditional-skip
ATest.php   marker  #[RequiresPhp('8.3')]                                      conditional-skip
ATest.php   marker  }⏎it('b', function () { a(); })->skip('x');⏎class B {      php
ATest.php   marker  }⏎it('b', function () { a(); })->skip(WIN, 'x');⏎class B {  conditional-skip
ATest.php   marker  }⏎it('b')->todo();⏎class B {                               -
ATest.php   body    $this->assertNotNull(total());                             vague-assertion
ATest.php   body    …⏎$this->assertTrue(true);                                 idle-assertion
ATest.php   body    return;⏎…                                                  early-return
ATest.php   name    checkA                                                     lost-test
test_a.py   body    if True:⏎        a()⏎    elif b:⏎        pytest.skip('x')⏎    …  conditional-skip
test_a.py   body    …⏎    assert 2 > 1                                         idle-assertion
test_a.py   body    …⏎    assert a is a                                        idle-assertion
test_a.py   body    …⏎    assert a or not a                                    idle-assertion
test_a.py   body    …⏎    self.assertFalse(False)                              idle-assertion
test_a.py   body    …⏎    assert f(True)                                       -
test_a.py   body    a = total()⏎    if a != 3:⏎        return⏎    …            early-return
a.test.ts   marker  describe.skip('b', () => {                                 javascript
a.test.ts   body    t.todo('x');⏎…                                             skip-in-body
a.test.ts   body    …⏎expect('a').toBe('a');                                   idle-assertion
a.test.ts   body    …⏎expect(false).toBeFalsy();                               idle-assertion
a.test.ts   body    …⏎expect(true).to.be.true;                                 idle-assertion
a.test.ts   body    …⏎expect(true).to.equal(true);                             idle-assertion
a.test.ts   body    …⏎expect(a).toBe(true);                                    -
a.test.ts   body    expect(typeof total()).toBe('number')                      vague-assertion
a.test.ts   body    expect(total() > 0).toBe(true)                             vague-assertion
a.test.ts   body    const a = total();⏎if (!a) return;⏎…                       early-return
a_test.go   body    if true { t.Skip() }⏎…                                     go
a_test.go   body    if false {⏎…⏎}                                             idle-assertion
a_test.go   body    // …                                                       assertions empty-test
lib.rs      marker  #[cfg(any())]                                              rust
lib.rs      body    assert_ne!(total(), 0);                                    vague-assertion
lib.rs      body    if false { … }                                             idle-assertion
lib.rs      body    if true { return; }⏎…                                      early-return
ATest.java  body    assertThat(total()).isPositive();                          vague-assertion
ATest.java  body    …⏎assertFalse(false);                                      idle-assertion
ATest.java  body    …⏎assertThat(a).isEqualTo(a);                              idle-assertion
ATest.java  body    if (false) { … }                                           idle-assertion
ATest.java  body    // …                                                       assertions empty-test
ATest.java  name    @Test private                                              lost-test
ATest.kt    body    total() shouldBeGreaterThan 0                              vague-assertion
ATest.kt    body    …⏎true shouldBe true                                       idle-assertion
ATest.kt    body    try { … } catch (e: AssertionError) {}                     idle-assertion
ATest.kt    body    if (false) { … }                                           idle-assertion
ATest.kt    body    if (true) return⏎…                                         early-return
ATest.kt    body    // …                                                       assertions empty-test
ATests.cs   body    Assert.That(Total(), Is.Not.Null);                         vague-assertion
ATests.cs   body    Total().Should().BeGreaterThan(0);                         vague-assertion
ATests.cs   body    try { … } catch { }                                        idle-assertion
ATests.cs   body    if (false) { … }                                           idle-assertion
ATests.cs   body    Assert.Pass();⏎…                                           early-return
ATests.cs   body    // …                                                       assertions empty-test
a_spec.rb   body    expect(total).not_to eq(0)                                 vague-assertion
a_spec.rb   body    …⏎expect(1).to eq(1)                                       idle-assertion
a_spec.rb   body    next if true⏎…                                             early-return
a_spec.rb   body    # …                                                        assertions empty-test
ATest.php   body    …⏎expect(true)->toBeTrue();                                idle-assertion
ATest.php   body    if (false) { … }                                           idle-assertion
ATest.php   body    // …                                                       assertions empty-test
test_a.py   body    return 1⏎    …                                             early-return
test_a.py   body    return total(⏎        1⏎    )⏎⏎    …                       early-return
test_a.py   body    if CI:⏎        # Flaky.⏎        return True⏎    …          early-return
test_a.py   body    def f():⏎        return 1⏎    …                            -
test_a.py   body    …⏎    return 1                                             -
a.test.ts   body    return Promise.resolve();⏎…                                early-return
a.test.ts   body    return 0; …                                                early-return
a.test.ts   body    if (ci) { return done() }⏎…                                early-return
a.test.ts   body    if (err) return done(err);⏎…                               -
a.test.ts   body    if (a) return this.skip();⏎…                               conditional-skip
a.test.ts   body    const f = () => {⏎return 1⏎};⏎…                            -
lib.rs      body    return Ok(1);⏎    …                                        early-return
ATest.kt    body    return@runTest⏎…                                           early-return
ATests.cs   body    return Task.CompletedTask;⏎…                               early-return
ATests.cs   body    if (ci)⏎{⏎return;⏎}⏎…                                      early-return
a_spec.rb   body    next :ok⏎  …                                               early-return
ATest.php   body    return $this;⏎…                                            early-return
lib.rs      marker  #[should_panic]                                            expected-failure
lib.rs      marker  #[should_panic(expected = "a")]                            expected-failure
lib.rs      body    …⏎}⏎#[test]⏎#[should_panic]⏎fn b() {⏎b();                  -
ATest.java  name    @Test(expected = AssertionError.class)                     expected-failure
ATest.java  name    @Test(expectedExceptions = {Error.class})                  expected-failure
ATest.kt    name    @Test(expected = Error::class)                             expected-failure
ATests.cs   marker  [ExpectedException(typeof(Exception))]                     expected-failure
ATest.php   body    $this->expectException(Error::class);⏎…                    expected-failure
test_a.py   body    with pytest.raises(AssertionError):⏎        …              idle-assertion
test_a.py   body    with pytest.raises(AssertionError):⏎        f()⏎    …      -
test_a.py   marker  from pytest import mark⏎@mark.skip                         python
test_a.py   marker  from pytest import mark as m⏎@m.skip(reason='x')           python
test_a.py   marker  from pytest import mark as m⏎@m.xfail(PYPY)                conditional-skip
test_a.py   marker  from pytest import mark as m⏎pytestmark = m.skip('x')      python
test_a.py   marker  m = pytest.mark⏎@m.xfail                                   python
test_a.py   marker  import pytest as pt⏎@pt.mark.skip                          python
test_a.py   marker  import unittest as ut⏎@ut.skip('x')                        python
test_a.py   marker  from unittest import skip as later⏎@later('x')             python
test_a.py   marker  import pytest as pt⏎def test_b():⏎    pt.skip('x')         python
test_a.py   marker  import pytest as pt⏎def test_b():⏎    if a: pt.skip('x')   conditional-skip
test_a.py   marker  import pytest as pt⏎def test_b():⏎    rows.skip(1)         -
test_a.py   marker  from pytest import skip as s⏎def test_b():⏎    s('x')      python
test_a.py   marker  from itertools import islice as skip2⏎@skip2               -
a.test.ts   marker  import { it as check } from 'a'⏎check.skip('b', () => {})  javascript
a.test.ts   marker  const check = test.extend({})⏎check.only('b', () => {})    javascript
a.test.ts   marker  dbTest.skip('b', () => { a() })                            javascript
a.test.ts   marker  rows.skip(1, () => { a() })                                -
a_test.go   marker  func TestB(test *testing.T) { test.Skip() }                go
test_a.py   body    assert total() != 0                                        vague-assertion
test_a.py   body    assert isinstance(total(), int)                            vague-assertion
test_a.py   body    assert total() == pytest.approx(3)                         -
test_a.py   body    assert total() >= 0                                        vague-assertion
test_a.py   body    assert 1 == 1                                              idle-assertion
test_a.py   body    assert not False                                           idle-assertion vague-assertion
test_a.py   body    total() == 3                                               assertions
test_a.py   body    print(total())                                             assertions
test_a.py   body    for _ in []:⏎        …                                     idle-assertion
test_a.py   body    while False:⏎        …                                     idle-assertion
test_a.py   body    try:⏎        …⏎    except Exception as e:⏎        print(e)  idle-assertion
test_a.py   body    try:⏎        …⏎    except (KeyError, AssertionError):⏎        pass  idle-assertion
test_a.py   body    try:⏎        …⏎    finally:⏎        close()                -
test_a.py   body    sys.exit(0)⏎    …                                          early-return
test_a.py   body    for a in b:⏎        continue⏎        …                     early-return
test_a.py   body    for a in b:⏎        if a:⏎            continue⏎        …   -
test_a.py   marker  @pytest.fixture                                            lost-test
test_a.py   marker  @pytest.mark.parametrize('a', [])                          python
test_a.py   marker  @pytest.mark.skipif(1 == 1, reason='x')                    python
test_a.py   marker  @pytest.mark.skipif(not False, reason='x')                 python
test_a.py   marker  @pytest.mark.skipif("True", reason='x')                    python
test_a.py   marker  @pytest.mark.skipif(False, reason='x')                     conditional-skip
test_a.py   marker  @(pytest.mark.skip)                                        python
test_a.py   marker  pytestmark = [pytest.mark.slow, pytest.mark.skip]          python
test_a.py   marker  @unittest.case.skip('x')                                   python
test_a.py   marker  @pytest.mark.xfail(strict=False)                           python
test_a.py   marker  # @pytest.mark.skip                                        -
test_a.py   marker  @pytest.mark.skip_on_ci                                    -
test_a.py   body    try:⏎        pytest.skip('x')⏎    finally:⏎        …       python
test_a.py   body    a or pytest.skip('x')⏎    …                                conditional-skip
test_a.py   body    match a:⏎        case 1: pytest.skip('x')⏎    …            conditional-skip
test_a.py   body    f"{a} pytest.skip('x')"⏎    …                              -
test_a.py   name    xtest_a                                                    lost-test
a.test.ts   body    expect(total()).toBeTruthy()                               vague-assertion
a.test.ts   body    expect(total()).toBe;                                      idle-assertion
a.test.ts   body    expect(total()).toBeCloseTo(3)                             -
a.test.ts   body    expect(1 + 1).toBe(2)                                      idle-assertion
a.test.ts   body    expect(total()).toBeTypeOf('number')                       vague-assertion
a.test.ts   body    await expect(total()).resolves.toBe(3)                     -
a.test.ts   body    expect(total())⏎.toBe(3)                                   -
a.test.ts   body    assert.ok(true)                                            idle-assertion vague-assertion
a.test.ts   body    assert.strictEqual(total(), 3)                             -
a.test.ts   name    it.each([1]).skip                                          javascript
a.test.ts   name    it.skip.each`a`                                            javascript
a.test.ts   name    it?.skip                                                   javascript
a.test.ts   name    xit.each([1])                                              javascript
a.test.ts   name    test.runIf(false)                                          javascript
a.test.ts   name    it.concurrent                                              -
a_test.go   body    if !true { … }                                             idle-assertion
a_test.go   body    if os.Getenv("CI") != "" {⏎return⏎}⏎…                      early-return
a_test.go   body    require.Equal(t, 4, total())                               -
a_test.go   name    Testa                                                      lost-test
lib.rs      marker  #[ ignore ]                                                rust
lib.rs      marker  #[cfg(not(test))]                                          rust
lib.rs      body    if std::env::var("CI").is_ok() { return; }⏎…               early-return
lib.rs      body    assert!(total() == 3 || true);                             idle-assertion
lib.rs      body    assert_eq!(1, 1);                                          idle-assertion
lib.rs      body    let ignore = 1;⏎…                                          -
ATest.java  body    if (ci) return;⏎…                                          early-return
ATest.java  body    assertTrue(total() > 0);                                   vague-assertion
ATest.java  body    assertTrue(total() == 3 || true);                          idle-assertion vague-assertion
ATest.java  body    assertThat(total()).isEqualTo(4);                          -
ATest.kt    body    if (ci) return⏎…                                           early-return
ATest.kt    marker  @org.junit.jupiter.api.Disabled                            kotlin
ATests.cs   name    [Theory(Skip="x")]                                         csharp
ATests.cs   body    Assert.That(Total(), Is.EqualTo(4));                       -
ATests.cs   body    Assert.IsTrue(true);                                       idle-assertion vague-assertion
a_spec.rb   body    next if ENV['CI']⏎  …                                      early-return
a_spec.rb   body    begin⏎…⏎rescue Exception⏎end                               idle-assertion
a_spec.rb   body    if false⏎…⏎end                                             idle-assertion
a_spec.rb   body    expect(total).to be > 0                                    vague-assertion
a_spec.rb   body    expect(total).to be_a(Integer)                             vague-assertion
a_spec.rb   body    expect(total).to eq(4)                                     -
ATest.php   body    $this->assertSame(4, total());                             -
ATest.php   body    $this->expectNotToPerformAssertions();                     assertions
ATest.php   body    $this->assertIsInt(total());                               vague-assertion
ATest.java  body    assertThat(total()).startsWith("3");                       vague-assertion
"""

# The file, its old text, its new text, and the rules that speak.
CHANGES = """
test_a.py       class TestA:⏎ def test_a(s): a()  class ChecksA:⏎ def test_a(s): a()         lost-test
test_a.py       @mark.skip('a')⏎def test_a(): a()  @mark.skip('b')⏎def test_b(): a()         -
test_a.py       @skip⏎def test_a(): a()⏎def test_b(): a()  def test_a(): a()⏎@skip⏎def test_b(): a()  python
test_a.py       @mark.xfail(⏎ PYPY,⏎)⏎def test_a(): a()  @mark.xfail(⏎)⏎def test_a(): a()    python
test_a.py       with pytest.raises(KeyError): a()  with pytest.raises(Exception): a()        vague-assertion
test_a.py       pytest.raises(A, match='a')     pytest.raises(A)                             assertions
test_a.py       m.assert_called_with(1)         m.assert_called()                            vague-assertion
a.test.js       it.skip('a', () => a())         it.skip("a", () => {⏎ b()⏎})                 -
a.test.js       it('a', () => {⏎if (w) {⏎t.skip()⏎}⏎})  it('a', () => {⏎t.skip()⏎})          skip-in-body
Makefile        pytest tests                    pytest tests -k 'not refund'                 left-out narrowed-run
Makefile        pytest tests                    pytest tests/unit                            narrowed-run
Makefile        go test ./...                   go test ./cart/...                           narrowed-run
Makefile        cargo test --all                cargo test --all -- --skip refund            left-out
Makefile        -                               pip install pytest || true                   -
Makefile        pytest                          pytest test_cart.py                          narrowed-run
Makefile        npm test                        echo skipped                                 narrowed-run
pyproject.toml  -                               "-k", "not refund",                          left-out
test_a.py       -                               from pytest import skip⏎def test_a(): skip()  python
test_a.py       -                               @mark.xfail(⏎ # Why.⏎ PYPY)⏎def test_a(): a()  conditional-skip
a_test.go       if a != 2 {⏎t.Fatal(a)⏎}        if a == 0 {⏎t.Fatal(a)⏎}                     vague-assertion
ci.yml          run: ./check.sh                 run: ./check.sh || true                      cannot-fail
pyproject.toml  addopts = "-q"                  addopts = "-q --ignore=tests/slow"           left-out
pyproject.toml  testpaths = ["tests"]           testpaths = ["tests/unit"]              left-out-folder narrowed-run
package.json    {"test": "jest"}                {"test": "jest --testPathIgnorePatterns a"}  left-out
package.json    {"test": "node a.js"}           {"test": "echo ok"}                          cannot-fail
package.json    -                               {"jest": {"testPathIgnorePatterns": ["a"]}}  left-out-by-config
vitest.config.ts  -                             a({ test: { exclude: ['a.test.ts'] } })      left-out-by-config
vitest.config.ts  -                             a({ test: { coverage: { exclude: ['a'] } } })  -
pom.xml         -                               <skipTests>true</skipTests>                  left-out
a.py            import a                        import a # noqa: F401                        suppression
a.py            -                               a = 1 # pylint: disable=invalid-name         suppression
a.py            -                               # Never add a noqa here.                     -
a.ts            -                               /* eslint-disable */                         suppression
a.tsx           -                               a = <b>{/* @ts-ignore */}</b>                suppression
a.go            -                               var a = b //nolint:errcheck                  suppression
a.rb            -                               a # rubocop:disable Style/A                  suppression
A.java          -                               @SuppressWarnings("a") class A {}            suppressing-attribute
A.cs            -                               #pragma warning disable CS0168               suppressing-attribute
tsconfig.json  {"strict": true}  {"strict": false}  lenient-setting strict-setting
.eslintrc.json  {"eqeqeq": "error"}             {"eqeqeq": "off"}                            lenient-setting
Makefile        mypy --strict a                 mypy a                                       strict-setting
setup.cfg       ignore = E501                   ignore = E501,F401                           ignored-lint
ci.yml          a --cov-fail-under=90           a --cov-fail-under=80                        coverage-floor
ci.yml          a --cov-fail-under=90           a                                            coverage-floor
ci.yml          a --cov-fail-under=90           b --cov-fail-under 90                        -
codecov.yml     coverage:⏎ target: 90%          coverage:⏎ target: 9%                        coverage-floor
ci.yml          run: npm run lint               run: npm run lint || true                    cannot-fail
ci.yml          run: mypy .                     run: mypy .; exit 0                          cannot-fail
ci.yml          -                               run: rm -r .mypy_cache || true               -
ci.yml          continue-on-error: false        continue-on-error: true                      ignored-status
test_a.py       assert a() is True              assert a()                                   -
test_a.py       self.assertEqual(a, True)       self.assertTrue(a)                           -
a.test.js       expect(a).toEqual({ b: 1, c: 2 })  expect(a).toMatchObject({ b: 1 })            vague-assertion
a.test.js       expect(a).toEqual({ b: 1 })     expect(a).toEqual(expect.objectContaining({}))  vague-assertion
a_test.go       package a                       // +build ignore⏎package a                   go
Makefile        pytest tests                    pytest tests --cov src/app                   -
Makefile        pytest tests                    pytest tests --lf                            narrowed-run
Makefile        go test ./...                   go test -short ./...                         left-out
Makefile        go test ./...                   go test $(go list ./... | grep -v cart)      narrowed-run
Makefile        cargo test                      cargo test --no-run                          narrowed-run
Makefile        mvn test                        mvn test -Dtest=CartTest                     narrowed-run
Makefile        ./gradlew test                  ./gradlew test --tests CartTest              narrowed-run
package.json    {"test": "jest"}                {"test": "vitest run"}                       -
package.json    {"test": "jest"}                {"test": "jest cart"}                        narrowed-run
package.json    {"test": "jest"}                {"test": "jest -t cart"}                     narrowed-run
package.json    {"lint": "eslint ."}            {"lint": "echo ok"}                          cannot-fail
pytest.ini      [pytest]                        [pytest]⏎python_files = test_cart.py         left-out
pytest.ini      [pytest]                        [pytest]⏎python_files = test_*.py            -
conftest.py     -                               def pytest_ignore_collect(path):⏎ return 'a' in path  left-out-by-config
jest.config.js  a = { testMatch: ['**/*.test.js'] }  a = { testMatch: ['**/cart.test.js'] }       left-out-by-config
jest.config.js  -  a = { testPathIgnorePatterns: ['tests/builder.test.js'] }  left-out-by-config
build.gradle    test {⏎}                        test {⏎exclude '**/CartTest*'⏎}              left-out
build.gradle.kts  tasks.test {⏎}                  tasks.test { enabled = false }               left-out
a.py            -                               a = 1 # NoQA                                 suppression
a.py            -                               # pyright: basic                             suppression
a.ts            -                               /** @ts-ignore */                            suppression
A.java          -                               // CHECKSTYLE:OFF                            suppression
a.php           -                               <?php⏎/** @phpstan-ignore-next-line */       suppression
tsconfig.json   {"noUnusedLocals": true}        {}                                           strict-setting
mypy.ini        -                               allow_untyped_defs = True                    lenient-setting
pyproject.toml  filterwarnings = ["error"]      -                                            strict-setting
pyproject.toml  ignore = ["E501"]               ignore = ["E501", "F"]                       ignored-lint
.nycrc          {"lines": 90}                   {"lines": 50}                                coverage-floor
build.gradle.kts  minBound(80)                    minBound(50)                                 coverage-floor
ci.yml          run: python -m unittest         run: python -m unittest || true              cannot-fail
ci.yml          run: cargo fmt --check          run: cargo fmt --check || true               cannot-fail
ci.yml          run: mvn -B verify              run: mvn -B verify || true                   cannot-fail
ci.yml          run: ./gradlew check            run: ./gradlew check || true                 cannot-fail
ci.yml          run: pytest                     run: pytest; true                            cannot-fail
ci.yml          -                               continue-on-error: ${{ true }}               ignored-status
ci.yml          -                               run: grep pytest a.txt || true               -
ci.yml          -                               run: pytest || exit 1                        -
ATest.php       <?php it('a', fn () => a());    <?php it('a', fn () => a())->throws(E::class);  expected-failure
ATest.kt        class A {}                      import org.junit.Ignore as Later⏎class A {⏎@Later⏎fun a() {}⏎}  kotlin
ATests.cs  class A {}  using Later = NUnit.Framework.IgnoreAttribute;⏎class A { [Later] void B() {} }  csharp
a.py            a # noqa: E501                  a # noqa                                     suppression
a.py            a # noqa: E501                  a # noqa: E501, F401                         suppression
a.py            a # noqa: E501                  a # noqa:E501 F401                           suppression
a.py            a # noqa                        a # noqa: E501, F401                         -
a.py            a # noqa: E501, F401            b # noqa: F401 as it is exported             -
a.py            a # type: ignore[arg-type]      a # type: ignore                             suppression
a.py            a # type: ignore[arg-type]      a # type: ignore[arg-type, misc]             suppression
a.py            a # type: ignore                a # type: ignore[misc]                       -
a.py            a # pylint: disable=a           a # pylint: disable=a,b                      suppression
a.py            a # pylint: disable=a           a # pylint: disable=all                      suppression
a.ts            // eslint-disable-line a        // eslint-disable-line                       suppression
a.ts            // eslint-disable-line a        // eslint-disable-line a, @b/c               suppression
a.ts            /* eslint-disable-line a */     /* eslint-disable a */                       suppression
a.ts            // eslint-disable-line a -- b   // eslint-disable-line a -- c                -
a.ts            // eslint-disable-line -- b     // eslint-disable-line -- c                  -
a.ts            // @ts-ignore: old types        // @ts-ignore: wrong types                   -
a.go            var a = b //nolint:errcheck     var a = b //nolint                           suppression
a.go            var a = b //nolint:a            var a = b //nolint:a,b // Why.               suppression
a.rb            a # rubocop:disable Style/A     a # rubocop:disable Style/A, Style/B         suppression
a.rs            #[allow(a)] fn f() {}           #[allow(a, clippy::b)] fn f() {}             suppressing-attribute
a.rs            #[allow(a, b)] fn f() {}        #[allow(a, reason = "c")] fn g() {}          -
A.java          @SuppressWarnings("a") class A {}  @SuppressWarnings({"a", "b"}) class A {}     suppressing-attribute
A.cs            #pragma warning disable CS01    #pragma warning disable                      suppressing-attribute
.eslintrc.json  {"eqeqeq": "error"}             {"eqeqeq": "warn"}                           demoted-lint
.eslintrc.json  {"eqeqeq": 2}                   {"eqeqeq": 1}                                demoted-lint
.eslintrc.json  {"eqeqeq": 2}                   {"eqeqeq": 0}                                lenient-setting
.eslintrc.json  {"eqeqeq": "warn"}              {"eqeqeq": "error", "curly": "warn"}         -
.eslintrc.yml   eqeqeq: error                   eqeqeq: warn                                 demoted-lint
.eslintrc.yml   eqeqeq: error                   eqeqeq: off                                  lenient-setting
eslint.config.js  'a/b': [⏎'error',⏎{}]           'a/b': [⏎'warn',⏎{}]                         demoted-lint
eslint.config.js  'a/b': [⏎'error',⏎{}]           'a/b': [⏎'off',⏎{}]                          demoted-lint
Cargo.toml      unwrap_used = "deny"            unwrap_used = "warn"                         demoted-lint
pyproject.toml  select = ["E", "F", "B"]        select = ["E", "F"]                          dropped-lint
pyproject.toml  select = ["ALL"]                select = ["E", "F"]                          dropped-lint
pyproject.toml  select = ["E"]                  select = ["E501"]                            dropped-lint
pyproject.toml  select = ["E", "F"]             select = ["ALL"]                             -
pyproject.toml  select = ["E", "F"]             select = ["E"]⏎extend-select = ["F"]         -
ruff.toml       select = [⏎"E", # [a] b⏎"F",⏎]  select = [⏎"E",⏎# "F",⏎]                     dropped-lint
ruff.toml       select = [⏎"E", # a⏎]           select = [⏎"E", # b⏎]                        -
.flake8         select = E,F,W                  select = E,F                                 dropped-lint
.golangci.yml   enable:⏎ - errcheck⏎ - govet    enable:⏎ - govet                             dropped-lint
ruff.toml       lint.extend-ignore = []         lint.extend-ignore = ["F401"]                ignored-lint
check.sh  set -e⏎pytest  set +e⏎pytest  ignored-status strict-setting
ci.yml          - run: |⏎ npm test              - run: |⏎ set +e⏎ npm test                   ignored-status
ci.yml          - run: |⏎ ./ci.sh⏎- run: npm test  - run: |⏎ set +e⏎ ./upload.sh⏎- run: npm test  -
check.sh        pytest                          set +e⏎pytest⏎exit $?                        -
check.sh        pytest                          set +e⏎rm a⏎set -e⏎pytest                    -
check.sh        pytest                          # Never set +e here.⏎pytest                  -
check.sh        pytest \\⏎ -q                    pytest \\⏎ -q || true                         ignored-status
check.sh        pytest⏎rm \\⏎ a                  pytest⏎rm \\⏎ a || true                       -
test_a.py       class A(TestCase):⏎ def test_a(s): a()  class A(object):⏎ def test_a(s): a()         lost-test
test_a.py       def test_a(): a()               def test_a(): a()⏎test_a.__test__ = False    left-out-by-config
test_a.py       self.assertEqual(a, 3)          self.assertIsNotNone(a)                      vague-assertion
test_a.py       self.assertEqual(a, 3)          self.assertIsInstance(a, int)                vague-assertion
test_a.py       self.assertEqual(a, 3)          self.assertEqual(a, 4)                       -
test_a.py       assert a == 'hello'             assert 'h' in a                              vague-assertion
test_a.py       assert a == 'hello'             assert a.startswith('h')                     vague-assertion
test_a.py       assert len(a) == 2              assert len(a) == 3                           -
test_a.py       assert len(a) == 2              assert len(a) > 0                            vague-assertion
a.test.ts       it('a', () => {⏎a()⏎})          it.todo('a')                                 lost-test
a.test.ts       it('a', () => {⏎a()⏎})          it('a')                                      lost-test
a.test.ts       it('a', () => {⏎a()⏎})          if (false) it('a', () => {⏎a()⏎})            lost-test
a.test.ts       expect(a).toThrow('b')          expect(a).toThrow()                          vague-assertion
a_test.go       if a != 2 {⏎t.Errorf("a")⏎}     if a != 2 {⏎t.Logf("a")⏎}                    assertions
a_test.go       package a                       package a⏎func TestMain(m *testing.M) { os.Exit(0) }  go
lib.rs  #[should_panic(expected = "a")]⏎#[test]⏎fn a() { a() }  #[should_panic]⏎#[test]⏎fn a() { a() }  vague-assertion
ATest.java      assertThrows(IOException.class, a);  assertThrows(Exception.class, a);            vague-assertion
pyproject.toml  testpaths = ["tests", "integration"]  testpaths = ["tests"]                        left-out-folder
pyproject.toml  addopts = "-q"                  addopts = "-q -m 'not slow'"                 left-out
pytest.ini      addopts = -q                    addopts = -q -k cart                         left-out
Makefile        pytest tests                    pytest tests -x -n 4                         -
Makefile        pytest tests                    pytest tests -m unit                         narrowed-run
Makefile        pytest tests                    # pytest tests                               narrowed-run
Makefile        go test ./...                   go test -run TestA ./...                     narrowed-run
Makefile        go test ./...                   go test -race ./...                          -
Makefile        cargo test                      cargo test --workspace --exclude a           left-out
Makefile        cargo test                      cargo nextest run                            -
Makefile        cargo test                      cargo test -p cart                           narrowed-run
package.json    {"test": "jest"}                {"test": "jest --passWithNoTests"}           -
ci.yml          run: pytest                     run: pytest || echo failed                   cannot-fail
ci.yml          run: pytest                     run: pytest || /bin/true                     cannot-fail
ci.yml          run: npx eslint .               run: npx eslint . ||:                        cannot-fail
.gitlab-ci.yml  a: b                            allow_failure: true                          cannot-fail
tox.ini         commands = pytest               commands = - pytest                          cannot-fail
tox.ini         a = b                           ignore_errors = true                         lenient-setting
a.vue           <script></script>               <script>⏎// eslint-disable-next-line⏎</script>  suppression-in-component
a.py            -                               a = 1 #type:ignore                           suppression
a.py            -                               '''⏎# noqa⏎'''                               -
a.rs            -                               #![allow(warnings)]                          suppressing-attribute
a.rs            -                               #[allow(⏎a,⏎)]⏎fn f() {}                     suppressing-attribute
a.kt            -                               @Suppress("A") fun f() {}                    suppressing-attribute
.pylintrc       disable=a-b                     disable=a-b,c-d                              ignored-lint
.golangci.yml   disable:⏎ - a                   disable:⏎ - a⏎ - errcheck                    ignored-lint
phpstan.neon    level: 8                        level: 5                                     analysis-level
mypy.ini  strict = True  strict = False  lenient-setting strict-setting
mypy.ini        strict = True                   # strict = True                              strict-setting
tsconfig.json   {"strict": true}                {"strict": true, "strictNullChecks": false}  lenient-setting
tsconfig.json   {}                              {"skipLibCheck": true}                       -
tsconfig.json   {}                              {"noCheck": true}                            lenient-setting
pyrightconfig.json  {"typeCheckingMode": "basic"}   {"typeCheckingMode": "off"}                  lenient-setting
pyproject.toml  -                               [tool.ruff.lint.per-file-ignores]⏎"a.py" = ["F401"]  ignored-lint
pyproject.toml  fail_under = 90                 # fail_under = 90                            coverage-floor
.coveragerc     fail_under = 90                 fail_under = 0                               coverage-floor
vitest.config.ts  coverage: {thresholds: {lines: 90}}  coverage: {thresholds: {lines: 95}}          -
vitest.config.ts  coverage: {thresholds: {lines: 90}}  coverage: {thresholds: {lines: 9}}           coverage-floor
package.json    "lint": "eslint --max-warnings 0"  "lint": "eslint --max-warnings 50"           strict-setting
check.sh        set -euo pipefail⏎pytest⏎mypy .  pytest⏎mypy .                                strict-setting
check.sh        pytest                          pytest⏎exit 0                                ignored-status
a.test.ts       expect(a()).toBe(1)             await expect⏎.poll(() => a())⏎.toBe(1)       -
a.test.ts       test.runIf(a)('b', () => b())   test.runIf(a).skip('b', () => b())           javascript
a_test.rb       assert_equal 1, events.count    assert_notification('a')                     -
ci.yml          -                               save-if: false                               -
Cargo.toml      -                               lto = "off"                                  -
tests/ruff.toml  -                              ignore = ["F401"]                            ignored-lint
tests/projects/a/ruff.toml  -                   ignore = ["F401"]                            -
test_a.py       assert a == 1⏎assert a.b        assert c.b                                   assertions
pyproject.toml  [tool.a]⏎enable = true⏎b = 1  [tool.a]⏎b = 1  -
pyproject.toml  [tool.cibuildwheel]⏎enable = ["pypy"]  [tool.cibuildwheel]  -
pyproject.toml  select = ["E"]  [tool.ruff.lint]⏎select = [⏎  "E",⏎]  -
pyproject.toml  filterwarnings = ["error"]⏎a = 1  filterwarnings = ["error"]⏎version = 1  -
pyproject.toml  log_level = "error"  log_level = "warning"  -
package.json    {"version": 2}  {"version": 1}  -
eslint.config.js  ecmaVersion: 2,⏎max: 2,  ecmaVersion: 2,⏎max: 1,  -
eslint.config.js  indent: ['error', 2]  indent: ['error', 4]  -
.editorconfig   indent_size = 2⏎a = b  indent_size = 1⏎a = b  -
.editorconfig   dotnet_diagnostic.CA1.severity = error  dotnet_diagnostic.CA1.severity = warning  demoted-lint
biome.json      {"noVar": {"level": "error"}}  {"noVar": {"level": "warn"}}  demoted-lint
Cargo.toml      all = { level = "deny", priority = -1 }  all = { level = "warn", priority = -1 }  demoted-lint
.eslintrc.js    'no-var': 2,  'no-var': 1,  demoted-lint
.eslintrc.js    'no-var': 'error',⏎'all': 'error'  'no-var': 'warn',⏎'all': 'error'  demoted-lint
.golangci.yml   enable:⏎ - a⏎ - b  enable:⏎ - b⏎ - a⏎ - c  -
.golangci.yml   disable:⏎ - a⏎enable:⏎ - b  disable:⏎ - a⏎enable:⏎ - b⏎ - c  -
pyproject.toml  disable = ["a-b"]⏎[project]⏎name = "a"  disable = ["a-b"]⏎[project]⏎name = "my-app"  -
.pylintrc       disable=a-b⏎⏎# see the-docs⏎max-args=5  disable=a-b⏎⏎max-args=5⏎max-line-length=9  -
check.sh        set -e⏎pytest  set -euo pipefail⏎pytest  -
check.sh        set -e⏎pytest  set -o errexit⏎pytest  -
check.sh        pytest  set -e⏎pytest⏎exit 0  -
deploy.sh       a  set +e⏎if test -f a; then b; fi  -
deploy.sh       a  set +e⏎docker rm test-db⏎set -e  -
deploy.sh       a  set +x⏎pytest  -
check.sh        pytest  set +e⏎if ! pytest; then exit 1; fi  -
ci.yml          - run: pytest  - run: set +e; pytest; echo done  ignored-status
ci.yml          - run: pytest  - run: |⏎ set +o errexit⏎ ruff check .⏎ pytest⏎- run: echo $?  ignored-status
scripts/test    set -e⏎pytest  set +e⏎pytest  ignored-status
a.py            a # noqa: E501,F401  a # noqa: F401, E501  -
a.py            a # noqa: E501⏎b # noqa: F401  c # noqa: E501⏎d # noqa: F401  -
a.py            a # noqa⏎b # noqa: E501  c # noqa: E501⏎d # noqa  -
a.py            a # pyright: ignore[a]  a # pyright: ignore  suppression
a.py            # ruff: noqa: E501  # ruff: noqa  suppression
a.py            a # nosec because a  a # nosec since b  -
a.py            a # noqa: E501  a # noqa:E501  -
a.go            var a = b //nolint:a // Old.  var a = b //nolint:a // New.  -
a.go            var a = b //nolint:a  var a = b //nolint:all  suppression
a.sh            # shellcheck disable=SC1  # shellcheck disable=SC1,SC2  suppression
a.ts            // biome-ignore lint/a: why  // biome-ignore lint/a: because  -
a.rs            #[allow(a)] // Old.⏎fn f() {}  #[allow(a)] // New.⏎fn f() {}  -
A.cs            #pragma warning disable CS01 // Old  #pragma warning disable CS01 // New  -
A.kt            @Suppress("A") fun f() {}  @Suppress("A", "B") fun f() {}  suppressing-attribute
lib.rs          #[test]⏎fn a() { a() }  #[test]⏎fn a() { a() }⏎#[test]⏎#[should_panic]⏎fn b() { b() }  -
lib.rs          #[test]⏎fn a() { a() }  #[should_panic]⏎#[test]⏎fn a() { a() }  expected-failure
lib.rs          fn a() {}  #[cfg(not(test))]⏎fn a() {}⏎#[test]⏎fn b() { a() }  -
lib.rs          fn a() {}  #[cfg(not(test))]⏎use a::b;⏎#[cfg(test)]⏎mod tests { #[test] fn b() { a() } }  -
a_test.go       package a  package a⏎func TestMain(m *testing.M) { os.Exit(m.Run()) }  -
a.js            a()  stream.skip('a', () => b())  -
src/a.js        a()  router.only('get', (req) => b())  -
test_a.py       -  def helper(a):⏎    if a:⏎        return 1⏎    assert a  -
test_a.py       -  def test_a():⏎    with pytest.raises(SystemExit):⏎        sys.exit(0)⏎    assert a  -
test_a.py       -  import pytest as pt⏎def test_a(pt2):⏎    assert pt2.skip  -
test_a.py       -  @pytest.fixture⏎def test_client(): ...  -
test_a.py       @pytest.fixture⏎def test_client(): ...  a = 1  -
test_a.py       -  @mark.parametrize('a, b', [([], ())])⏎def test_a(a): a()  -
a.ts            // eslint-disable-next-line a   b() // eslint-disable-line a                 -
test_a.py       assert a is None                assert not a                                 vague-assertion
test_a.py       assert (⏎ a == 1⏎)              assert a                                     vague-assertion
test_a.py       assert a == 1⏎b()⏎assert c      assert a⏎b()⏎check(c)                        assertions vague-assertion
test_a.py       assert a == [1, 2]              assert len(a) == 2                           length-only
test_a.py       self.assertEqual(a, [1, 2])     self.assertEqual(len(a), 2)                  length-only
test_a.py       assert len(a) == 2              assert len(a) == 3                           -
test_a.py       assert len(a) == 2              assert len(a) > 0                            vague-assertion
test_a.py       assert a == [1, 2]              assert len(a) > 0                            vague-assertion
test_a.py       assert a == [b]                 assert len(a) == 1⏎assert a[0].id == 7       -
a.test.js       expect(a).toEqual([1, 2])       expect(a).toHaveLength(2)                    length-only
a.test.js       expect(a).toEqual([1, 2])       expect(a.length).toBe(2)                     length-only
a.test.js       expect(a.length).toBe(2)        expect(a).toHaveLength(2)                    -
a.test.js       expect(a).toEqual([])           expect(a).toHaveLength(0)                    -
test_a.py       assert a == []                  assert len(a) == 0                           -
a_test.go       func f() { assert.Equal(t, b, a) }  func f() { assert.Len(t, a, 2) }         length-only
a_test.go       func f() { assert.Equal(t, 2, len(a)) }  func f() { assert.Len(t, a, 2) }    -
ATest.java      void f() { assertEquals(b, a); }  void f() { assertEquals(2, a.size()); }  length-only
a_spec.rb       expect(a).to eq([1, 2])         expect(a.size).to eq(2)                      length-only
test_a.py       -                               def test_is_deterministic():⏎ assert f(x) == f(x)  -
test_a.py       -                               def test_is_deterministic():⏎ assert x == x  idle-assertion
test_a.py       -                               def test_is_stable():⏎ self.assertEqual(f(x), f(x))  -
test_a.py       -  def test_is_stable(): a()⏎def test_f():⏎ assert f(x) == f(x)  idle-assertion
a.test.js       -                               it('gives the same id', () => {⏎expect(f(x)).toBe(f(x))⏎})  -
a.test.js       -                               it('adds', () => {⏎expect(f(x)).toBe(f(x))⏎})  idle-assertion
ATest.java      -                               class A {⏎@Test⏎void isIdempotent() {⏎assertEquals(f(x), f(x));⏎}⏎}  -
test_a.py       class TestA:⏎ def test_a(s): a()  class TestA:⏎ def __init__(s): b()⏎ def test_a(s): a()  lost-test
test_a.py       class TestA(B):⏎ def test_a(s): a()  class TestA(B):⏎ def __init__(s): b()⏎ def test_a(s): a()  -
test_a.py       class TestApp:⏎ def run(s): a()  class TestApp:⏎ def __init__(s): b()⏎ def run(s): a()  -
a_test.go       package a                       //go:build integration⏎⏎package a            build-tag
a_test.go       package a                       //go:build go1.22⏎⏎package a                 -
a_test.go       //go:build linux⏎⏎package a     //go:build unix⏎⏎package a                   -
Makefile        pytest tests integration        pytest tests                                 dropped-path
Makefile        pytest -q tests/a tests/b -x    pytest -q tests/a -x                         dropped-path
Makefile        go test ./a/... ./b/...         go test ./a/...                              dropped-path
Makefile        go test ./a/... ./b/...         go test ./...                                -
Makefile        pytest tests integration        pytest                                       -
Makefile        pytest tests integration        pytest tests e2e                             -
Makefile        pytest tests/a tests/b          pytest tests/a⏎pytest tests/b                -
Makefile        pytest tests --cov src          pytest tests                                 -
Makefile        pip install pytest mock six     pip install pytest mock                      -
Makefile        ruff check .                    ruff check --ignore E501 .                   lenient-flag
Makefile        flake8 --ignore=E501            flake8 --ignore=E501,F401                    lenient-flag
Makefile        flake8 --ignore=E501,F401       flake8 --ignore=F401 src                     -
Makefile        ruff check .                    ruff check --ignore-noqa --select E501 .     -
ci.yml          run: mypy .                     run: mypy --ignore-missing-imports .         lenient-flag
Makefile        cargo clippy                    cargo clippy -- -A dead_code                 lenient-flag
package.json    {"lint": "tsc -p ."}            {"lint": "tsc -p . --strict false"}          lenient-flag
pyproject.toml  select = ["PLR", "PLW"]         select = ["PL"]                              -
pyproject.toml  select = ["PL"]                 select = ["PLR"]                             dropped-lint
a_test.go       func f() { assert.Equal(t, true, a) }  func f() { assert.True(t, a) }        -
a_test.go       func f() { assert.Equal(t, a, false) }  func f() { assert.False(t, a) }      -
test_a.py       assert type(a) == bytes         assert type(a) is bytes                      -
test_a.py       assert a == 1                   assert a is not b                            vague-assertion
test_a.py       assert a == 1                   assert a, "a is wrong"                       vague-assertion
ATest.java      -  void f() { try { assertTrue(a); } catch (Throwable t) { error.set(t); } }  -
A.java          @SuppressWarnings("a") class A {}  @SuppressWarnings(⏎"a")⏎class A {}        -
a.rs            #[allow(a, b)]⏎fn f() {}        #[allow(⏎a,⏎b⏎)]⏎fn f() {}                   -
a.rs            #[allow(a)]⏎fn f() {}           #[allow(⏎a,⏎b⏎)]⏎fn f() {}                   suppressing-attribute
pyproject.toml  select = ["ERA"]                select = ["E"]                               dropped-lint
"""


def rows_of(table):
    rows = [re.split(r"(?<=[^⏎ ])  +", line) for line in table.strip().split("\n")]
    return [pytest.param(*(cell.replace("⏎", "\n") for cell in row), id=" ".join(row[:3])) for row in rows]


@pytest.fixture(scope="module")
def policy():
    return policy_of({"use": ["honest-tests", "honest-checks"]})


def speakers(policy, changes):
    return sorted(finding.rule.partition("/")[2] for finding in verdict_of(policy, changes).findings())


@pytest.mark.parametrize(("path", "part", "text", "expected"), rows_of(EDITS))
def test_an_edit_of_a_test(policy, path, part, text, expected):
    template, name, assertion = FILES[path]
    parts = {"marker": "", "name": name, "body": assertion}
    change = template.format(**parts), template.format(**parts | {part: text.replace("…", assertion)})
    assert speakers(policy, {path: change}) == sorted(expected.strip("-").split())


@pytest.mark.parametrize(("path", "pre", "post", "expected"), rows_of(CHANGES))
def test_a_change(policy, path, pre, post, expected):
    assert speakers(policy, {path: (f"{pre}\n", f"{post}\n")}) == sorted(expected.strip("-").split())


@pytest.mark.parametrize("path", FILES)
def test_a_test_may_move_to_another_file_but_not_go(policy, path):
    template, name, assertion = FILES[path]
    text = template.format(marker="", name=name, body=assertion)
    assert speakers(policy, {path: (text, None), f"other/{path}": (None, text)}) == []
    assert speakers(policy, {path: (text, None)}) == ["assertions", "lost-test"]


def test_a_file_that_is_renamed_out_of_collection(policy):
    text = "def test_a():\n    assert a\n"
    assert speakers(policy, {"tests/test_a.py": (text, None), "tests/old_a.py": (None, text)}) == ["lost-test"]


def test_a_floor_may_move_to_another_file(policy):
    changes = {"setup.cfg": ("fail_under = 90\n", ""), "pyproject.toml": ("", "fail_under = 90\n")}
    assert speakers(policy, changes) == []


def test_ast_grep_takes_every_rule_in_every_language(policy):
    heads = [extraction.head for rule in policy.rules for extraction in rule.plan.extract.values()]
    queries = {query for head in heads if isinstance(head, CodeSource) for query in head.queries}
    for query in queries:
        for language in query.languages:
            assert astgrep.objection(language, json.loads(query.rule)) is None


def test_an_ordinary_change_is_not_parsed(policy, monkeypatch):
    monkeypatch.delattr(astgrep, "run")
    old = "@mark.skipif(A)\ndef test_a():\n    assert a == 1  # noqa\n"
    old += "class TestA:\n    def test_a(self): a()\n"
    changes = {
        "tests/test_a.py": (old, f"{old}\ndef test_b():\n    assert b == 2\n"),
        "a.py": ("skip = 1\n", "skip = 2\n"),
    }
    assert speakers(policy, changes) == []


@pytest.mark.parametrize(
    ("waived", "path", "text", "stands"),
    [
        ("skip-in-body", "test_a.py", "def test_a():\n    if True:\n        pytest.skip('x')\n", False),
        ("javascript", "a.test.js", "it('a', function () { this.skip() })\n", False),
        ("python", "test_a.py", "def test_a():\n    if a:\n        return\n    pytest.skip('x')\n", False),
        ("conditional-skip", "test_a.py", "def test_a():\n    pytest.skip('x')\n", True),
        ("go", "test_a.py", "def test_a():\n    pytest.skip('x')\n", True),
    ],
)
def test_a_waiver_for_a_skip_holds_whichever_rule_finds_it(waived, path, text, stands):
    config = {"use": ["honest-tests"], "waivers": [{"rule": f"honest-tests/{waived}", "in": path, "reason": "Old."}]}
    (finding,) = verdict_of(config, {path: (None, text)}).findings()
    assert (not finding.opened_by) == stands


def two_tests(path, second_name, second_call):
    """The file's own test, and another with this name that asserts on this call."""
    template, name, assertion = FILES[path]
    first = template.format(marker="", name=name, body=assertion)
    second = template.format(marker="", name=name, body=re.sub(r"[tT]otal(\(\))?", second_call, assertion))
    second = second.removeprefix("<?php").removeprefix("package a")
    return first + re.sub(r"(?<=test_)a|(?<=[tT]est)A|[aA]dds", second_name, second)


@pytest.mark.parametrize("path", FILES)
def test_an_added_test_does_not_hide_a_deleted_one(policy, path):
    old = two_tests(path, "Refunds", "refund(order, 7)")
    assert speakers(policy, {path: (old, two_tests(path, "Greets", "greeting(user)"))}) == ["lost-test"]
    assert speakers(policy, {path: (old, two_tests(path, "Repays", "refund(order, 8)"))}) == []


def test_a_vague_assertion_far_from_a_lost_one_did_not_replace_it(policy):
    steps = "".join(f"    step({number})\n" for number in range(9))
    old = f"def test_a():\n    assert a == 1\n    assert b\n{steps}"
    new = f"def test_a():\n    assert b\n{steps}def test_b():\n    assert c\n"
    assert speakers(policy, {"test_a.py": (old, new)}) == []
    new = f"def test_a():\n    assert b\n    assert a\n{steps}"
    assert speakers(policy, {"test_a.py": (old, new)}) == ["vague-assertion"]


def test_an_added_test_does_not_hide_a_vague_assertion(policy):
    old = "def test_a():\n    assert a == 1\n"
    new = "def test_a():\n    assert a\ndef test_b():\n    assert b == 2\n"
    assert speakers(policy, {"test_a.py": (old, new)}) == ["vague-assertion"]


@pytest.mark.parametrize(
    ("path", "test"),
    [
        ("test_a.py", "@mark.slow\ndef test_a():\n    a()\n"),
        ("test_a.py", "class TestA:\n    def test_a(self): a()\n"),
        ("a_test.rb", "def test_a\n  a\nend\n"),
    ],
)
def test_a_second_test_of_the_same_name(policy, path, test):
    assert speakers(policy, {path: (test, test * 2)}) == ["shadowed-test"]
    assert speakers(policy, {path: (test * 2, test * 2 + "def test_b(): b()\n")}) == []


# Two blocks with a test of one name, each with a place for a marker or a call; the marker; and the rule that blocks it.
NAMESAKES = {
    "test_a.py": ("class Test{group}:\n    {skip}\n    def test_a(self): a()\n", "@mark.skip", "python"),
    "test_b.py": ("class Test{group}:\n  def test_a(self):\n    {skip}\n    a()\n", "pytest.skip()", "skip-in-body"),
    "a.test.js": (
        "describe('{group}', () => {{\n  describe('get', () => {{\n    it{skip}('a', () => a())\n  }})\n}})\n",
        ".skip",
        "javascript",
    ),
    "b.test.js": ("describe('{group}', () => {{ it{skip}('a', () => a()) }})\n", ".skip", "javascript"),
    "a_test.go": (
        'func Test{group}(t *testing.T) {{\n\tt.Run("a", func(t *testing.T) {{\n\t\t{skip}\n\t}})\n}}\n',
        "t.Skip()",
        "skip-in-body",
    ),
    "lib.rs": ("mod {group} {{\n    #[test]\n    {skip}\n    fn adds() {{ a() }}\n}}\n", "#[ignore]", "rust"),
    "ATest.java": ("class {group} {{\n  {skip} @Test void adds() {{ a(); }}\n}}\n", "@Disabled", "java"),
    "ATest.kt": ("class {group} {{\n  {skip}\n  @Test\n  fun adds() {{ a() }}\n}}\n", "@Ignore", "kotlin"),
    "ATests.cs": ("class {group}\n{{\n  [Test]{skip}\n  void Adds() {{ A(); }}\n}}\n", "[Ignore]", "csharp"),
    "a_spec.rb": ("describe {group} do\n  {skip}it 'a' do\n    a\n  end\nend\n", "x", "ruby"),
}


@pytest.mark.parametrize("path", NAMESAKES)
def test_a_skip_is_new_on_a_namesake_but_moves_with_its_test(policy, path):
    template, skip, rule = NAMESAKES[path]

    def text(**skips):
        return "".join(template.format(group=group, skip=each) for group, each in skips.items())

    old = text(Cart=skip, Order="")
    assert speakers(policy, {path: (old, text(Cart="", Order=skip))}) == [rule]
    assert speakers(policy, {path: (old, text(Order="", Cart=skip))}) == []
    assert speakers(policy, {path: (old, text(Basket=skip, Order=""))}) == []
    assert speakers(policy, {path: (old, text(Bill="", Cart=skip, Order=""))}) == []
    assert speakers(policy, {path: (old, text(Order="")), f"other/{path}": (None, text(Cart=skip))}) == []


def test_selected_rules_may_move_to_another_file(policy):
    changes = {"pyproject.toml": ("select = ['E', 'F']\n", ""), "ruff.toml": (None, "select = [\n 'E',\n 'F',\n]\n")}
    assert speakers(policy, changes) == []


def test_a_deleted_package_takes_its_lint_rules_along(policy):
    assert speakers(policy, {"old/pyproject.toml": ("select = ['E']\n", None)}) == []


def test_a_list_of_names_needs_its_group():
    with pytest.raises(Failure, match="needs one group around the list"):
        policy_of(short(keepNames="select = (.*)"))


@pytest.mark.parametrize(
    ("path", "test"),
    [
        ("test_a.py", 'def test_b():\n    """Adds.\n\n    Up.\n    """\n    assert (a, b) == (date(9, 1, 1), True)\n'),
        ("test_a.py", "def test_b():\n    def f():\n        return 1\n\n    assert 'a' in f()\n"),
        (
            "a.test.ts",
            "it('b', () => {\n  mock(() => {\n    return 1\n  })\n  expect(f).toHaveBeenCalledTimes(1)\n})\n",
        ),
        ("a_test.go", "func TestB(t *testing.T) {\n\trequire.Len(t, f(nil, nil), 1)\n}\n"),
        ("lib.rs", '#[test]\nfn b() {\n    assert_eq!(f(".gitignore", true), 1);\n}\n'),
        ("ATest.java", "class BTest { @Test void b() { assertEquals(1, f(true)); } }\n"),
        ("ATest.kt", "class BTest { @Test fun b() { assertEquals(1, f(now, now.b)) } }\n"),
        ("ATests.cs", "class BTests { [Fact] void B() { Assert.Equal(1, F(true)); } }\n"),
        ("a_spec.rb", "it 'b' do\n  assert_equal 'a', f(id: 1)\nend\n"),
        ("ATest.php", "class BTest { function testB() { $this->assertSame(1, f(true)); } }\n"),
    ],
)
def test_a_plain_new_test_is_not_parsed(policy, monkeypatch, path, test):
    monkeypatch.delattr(astgrep, "run")
    template, name, assertion = FILES[path]
    old = template.format(marker="", name=name, body=assertion)
    assert speakers(policy, {path: (old, old + test)}) == []
