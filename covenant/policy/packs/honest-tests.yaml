# A skip that always applies blocks, and one that depends on a condition is advice.
#
# The patterns are double-quoted to let them span lines, which doubles each backslash. A match is only the marker,
# so that rewording the reason for an old skip is no new match. The lookbehinds after (?<!.{300}) require that the
# marker is outside strings and comments; that limit on the column keeps them quick on minified lines.
disciplines:
  - id: python
    why: A test that is skipped or expected to fail no longer protects anything.
    in: '*.py'
    forbid: "\
      (?:\
        (?:mark\\.skip\\b|mark\\.xfail\\b\
          (?!\\((?!\\s*(?:$|[)\"']|(?:condition=)?True\\b|(?:reason|raises|run|strict)\\s*=))))\
          (?<!(?:marker\\(|^\\s{5,80}|^\\s{1,80}(?!marks|pytestmark)\\w{1,80} = )(?:pytest\\.)?mark\\.\\w+)\
        |@(?:unittest\\.)?(?:skip|xfail|expectedFailure)(?=\\(|\\s*(?:#|$))\
        |(?:skipif|skipIf)\\(\\s*(?:condition\\s*=\\s*)?(?:True|1)(?=\\s*[,)])\
        |skipUnless\\(\\s*(?:False|0|None)(?=\\s*[,)])\
        |pytest\\.(?:skip|xfail)(?=\\()(?<=(?:^|def test.{1,200}:\\s{0,8})pytest\\.\\w+)\
        |pytest\\.(?:skip|xfail)(?<=^(?: {4}|\\t)pytest\\.\\w+)(?=\\((?!\\s*$|.*allow_module_level))\
        |self\\.skipTest(?<=^(?: {4}| {8}|\\t\\t)?self\\.skipTest)(?=\\()\
        |SkipTest(?<=^raise (?:unittest\\.)?SkipTest)\
      )(?<!.{300})(?<=^(?:[^#\"'`]|\"[^\"]*\"|'[^']*')*)"
    examples:
      breaks:
        - {path: tests/test_a.py, post: "@pytest.mark.skip\ndef test_a(): ...\n"}
        - {path: tests/test_a.py, post: "@mark.xfail(reason='flaky')\ndef test_a(): ...\n"}
        - {path: tests/test_a.py, post: "@pytest.mark.skipif(True, reason='later')\n"}
        - {path: tests/test_a.py, post: "pytestmark = pytest.mark.skip(reason='later')\n"}
        - {path: tests/test_a.py, post: "    pytest.param('#1', marks=pytest.mark.skip),\n"}
        - {path: tests/test_a.py, post: "def test_a():\n    pytest.skip('later')\n"}
        - {path: tests/test_a.py, post: "def test_a(): pytest.skip('later')\n"}
        - {path: tests/test_a.py, post: "def test_a():\n    pytest.xfail('later')\n"}
        - {path: tests/test_a.py, post: "pytest.skip('later', allow_module_level=True)\n"}
        - {path: shop/tests.py, post: "    @unittest.skip('later')\n"}
        - {path: shop/tests.py, post: "    @expectedFailure\n"}
        - {path: shop/tests.py, post: "    @skipUnless(False, 'later')\n"}
        - {path: shop/tests.py, post: "    def test_a(self):\n        self.skipTest('later')\n"}
      passes:
        - {path: tests/test_a.py, pre: "@pytest.mark.skip('slow')\n", post: "@pytest.mark.skip('very slow')\n"}
        - {path: tests/test_a.py, post: "@pytest.mark.skipif(sys.platform == 'win32', reason='needs fork')\n"}
        - {path: tests/test_a.py, post: "def test_a():\n    if not ssl:\n        pytest.skip('needs ssl')\n"}
        - {path: tests/test_a.py, post: "if not ssl:\n    pytest.skip('needs ssl', allow_module_level=True)\n"}
        - {path: tests/test_a.py, post: "# @pytest.mark.skip\ntext = '@unittest.skip(1)'\n"}
        - {path: tests/test_a.py, post: "@pytest.mark.xfail(PYPY, reason='counts references')\n"}
        - {path: tests/test_a.py, post: "    if arrow:\n        request.applymarker(pytest.mark.xfail(reason=why))\n"}
        - {path: conftest.py, post: "    slow = pytest.mark.skip(reason='needs --slow')\n"}

  - id: javascript
    why: A skipped test no longer protects anything, and a focused one switches off all the others.
    in: ['*.[jt]s', '*.[jt]sx', '*.[cm][jt]s']
    forbid: "\
      (?:\
        (?:\\.only|\\.skip|\\.fixme|\\.failing|\\.fails|\\.todo)\
          (?<=(?<![\\w$.])(?:it|test|describe|context|suite|specify|bench|Deno\\.test|QUnit|tap)\
            (?:\\.(?:describe|concurrent|sequential|serial|parallel|module|test|only|skip|failing)){0,4}\\.\\w+)\
          (?=\\s*\\(|\\.(?:each|for|concurrent|sequential|failing|fails)\\b)\
          (?<!.{300})(?:(?<!\\.todo)|(?!\\(\\s*(?:'[^']*'|\"[^\"]*\"|`[^`]*`)\\s*\\)))\
          (?:(?<!(?:test|context)\\.(?:skip|fixme))\
            |(?=\\.|\\s*\\(\\s*(?:[\"'`)]|$|true\\b|[\\w$.]+\\s*,\\s*(?:async|function|\\(|\\w+\\s*=>))))\
        |\\b(?:xit|xtest|xdescribe|xcontext|xspecify|fit|fdescribe|fcontext)\
          (?<=(?:^|[;{]|=>)\\s{0,80}\\w+)(?=\\.each\\b|\\s*\\(\\s*[\"'`]|(?<!fit)\\()\
        |\\b(?:skip:|only:|todo:|ignore:)(?<!.{300})(?<=\\b(?:it|test|describe|suite)\\((?:.*,)?\\s*\\{[^{}(]*)\
          (?=\\s*(?:true\\s*[,}]|[\"'`]))(?<!=>.*|function\\b.*)\
        |\\.skip(?<!.{300})(?<=\\b(?:it|test)\\(.*(?:function ?\\(\\w*\\)|=>) ?\\{ ?(?:this|t|ctx)\\.skip)(?=\\()\
        |\\.skipIf\\(true\\)|\\.runIf\\(false\\)\
      )(?<!.{300})(?<=^(?!\\s*/?\\*)(?:[^/\"'`]|/(?!/)|\"[^\"]*\"|'[^']*'|`[^`]*`)*)"
    examples:
      breaks:
        - {path: web/a.test.ts, post: "it.only('adds', () => {})\n"}
        - {path: web/a.test.js, post: "  describe.skip('cart', () => {\n"}
        - {path: web/a.spec.tsx, post: "test.concurrent.skip.each([1, 2])('adds %i', async () => {})\n"}
        - {path: e2e/a.ts, post: "test.describe.serial.only('cart', () => {\n"}
        - {path: e2e/a.ts, post: "test.fixme('adds', async ({ page }) => {\n"}
        - {path: test/a.js, post: "test.skip(name, async () => {\n"}
        - {path: test/a.js, post: "xit('adds', () => {})\n"}
        - {path: test/a.js, post: "  fit('adds', () => {})\n"}
        - {path: test/a.js, post: "fdescribe(Cart.name, () => {\n"}
        - {path: test/a.js, post: "it.todo('adds', () => {\n"}
        - {path: test/a.js, post: "it('adds', function () { this.skip() })\n"}
        - {path: test/a.mjs, post: "test('adds', { skip: true }, () => {})\n"}
        - {path: test/a.mts, post: "test.skipIf(true)('adds', () => {})\n"}
      passes:
        - {path: web/a.test.ts, post: "it.todo('subtracts')\n"}
        - {path: web/a.test.ts, post: "// it.only('adds', () => {})\nlint(\"it.only('adds')\")\n"}
        - {path: web/a.test.ts, post: "const onUnix = windows ? it.skip : it\n"}
        - {path: e2e/a.ts, post: "test.skip(browserName === 'webkit', 'needs a clipboard')\n"}
        - {path: test/a.mjs, post: "test('forks', { skip: windows }, () => {})\n"}
        - {path: src/list.js, post: "query.skip(10).only('name')\nmodel.fit('linear')\nfit(points)\n"}

  - id: go
    why: A skipped test no longer protects anything, and a focused one switches off all the others.
    in: '*_test.go'
    forbid: "\
      \\.Skip(?:f|Now)?(?=\\()\
        (?<=^(?:\\t| {2}| {4}|func .{1,200}\\) \\{ ?)?(?:t|b|f|tb|\\w{1,40}\\.T\\(\\))\\.Skip(?:f|Now)?)\
      |\\b[FPX](?:It\\(|Describe\\(|DescribeTable\\(|Context\\(|When\\(|Specify\\(|Entry\\()(?<=^\\s{0,80}\\w+\\()\
      |^//go:build ignore\\b"
    examples:
      breaks:
        - {path: cart_test.go, post: "func TestAdd(t *testing.T) {\n\tt.Skip(\"later\")\n}\n"}
        - {path: cart_test.go, post: "func TestAdd(t *testing.T) { t.SkipNow() }\n"}
        - {path: cart_test.go, post: "func (s *Cart) TestAdd() {\n\ts.T().Skipf(\"%d\", 1)\n}\n"}
        - {path: cart_test.go, post: "\tFIt(\"adds\", func() {\n"}
        - {path: cart_test.go, post: "//go:build ignore\n"}
      passes:
        - {path: cart_test.go, post: "\tif testing.Short() {\n\t\tt.Skip(\"slow\")\n\t}\n"}
        - {path: cart_test.go, post: "\treader.Skip(4)\n\t// t.Skip()\n"}

  - id: rust
    why: An ignored test no longer protects anything.
    in: '*.rs'
    forbid: "\
      #\\[(?:ignore(?=\\s*[\\]=])|cfg_attr\\((?:test|all\\(\\)),\\s*ignore\\b)\
      (?<=^\\s{0,80}(?:#\\[[^\\]]{1,80}\\]\\s?){0,4}#\\[[^\\]]{1,40})"
    examples:
      breaks:
        - {path: src/lib.rs, post: "    #[test]\n    #[ignore]\n    fn adds() {}\n"}
        - {path: tests/cart.rs, post: "#[test] #[ignore = \"flaky\"] fn adds() {}\n"}
        - {path: tests/cart.rs, post: "#[cfg_attr(test, ignore)]\n"}
      passes:
        - {path: src/lib.rs, post: "#[cfg_attr(miri, ignore)]\n"}
        - {path: src/lib.rs, post: "/// Runs the tests marked #[ignore].\n#[ignore_case]\n"}

  - id: java
    why: A disabled test no longer protects anything.
    in: ['*Test*.java', '*IT.java', '**/test/**/*.java', '**/tests/**/*.java', '**/src/*Test/**/*.java']
    forbid: "\
      (?:\
        @(?:org\\.(?:junit|testng)[a-z.]{0,20}\\.)?(?:Disabled|Ignore)(?![\\w.])\
        |enabled\\s*=\\s*false(?<!.{300})(?<=@Test\\s*\\(.*)\
        |(?:assumeTrue\\(\\s*false|assumeFalse\\(\\s*true)(?=\\s*[,)])\
          (?<=(?:^|\\{)\\s{0,80}[\\w.]{1,80}\\(\\s*\\w+)\
      )(?<!.{300})(?<=^(?!\\s*/?\\*)(?:[^/\"]|/(?!/)|\"[^\"]*\")*)"
    examples:
      breaks:
        - {path: src/test/java/CartTest.java, post: "    @Disabled(\"flaky\")\n"}
        - {path: src/test/java/CartTest.java, post: "    @Test @Ignore public void adds() {}\n"}
        - {path: src/test/java/Carts.java, post: "@org.junit.jupiter.api.Disabled\n"}
        - {path: CartIT.java, post: "    @Test(groups = \"cart\", enabled = false)\n"}
        - {path: CartTest.java, post: "        Assumptions.assumeTrue(false);\n"}
      passes:
        - {path: src/test/java/CartTest.java, post: "    @DisabledOnOs(OS.WINDOWS)\n"}
        - {path: src/test/java/CartTest.java, post: " * Honours {@code @Disabled}.\n// @Ignore\n"}
        - {path: CartTest.java, post: "assertThrows(Aborted.class, () -> assumeTrue(false));\n"}
        - {path: src/main/java/Cart.java, post: "    @Ignore Bitmap picture;\n"}

  # An indented call to skip can be under an `if` or directly in a test, and its own line does not tell which. This
  # rule looks back for the line that opens the call's block. It leaves out the calls that the rules above find.
  - id: skip-in-body
    why: A test that always skips itself no longer protects anything.
    in: &tests
      - 'test*.py'
      - '*_test.py'
      - '*_tests.py'
      - conftest.py
      - '**/tests/**/*.py'
      - '**/test/**/*.py'
      - '*[._-]test.*[jt]s'
      - '*[._-]spec.*[jt]s'
      - '*[._-]cy.*[jt]s'
      - '*[._-]test.[jt]sx'
      - '*[._-]spec.[jt]sx'
      - '*[._-]cy.[jt]sx'
      - '**/test/**/*.*[jt]s'
      - '**/tests/**/*.*[jt]s'
      - '**/e2e/**/*.*[jt]s'
      - '**/__tests__/**/*.*[jt]s'
      - '**/__tests__/**/*.[jt]sx'
      - '**/spec/**/*.*[jt]s'
      - '**/test/**/*.[jt]sx'
      - '**/tests/**/*.[jt]sx'
      - '**/e2e/**/*.[jt]sx'
      - '**/spec/**/*.[jt]sx'
      - '**/e2e/**/*.py'
      - '**/spec/**/*.py'
      - '**/__tests__/**/*.py'
      - '*_test.go'
      - '*.rs'
      - '*Test*.java'
      - '*IT.java'
      - '**/test/**/*.java'
    forbid: "(?m:\
      (?:\\.skip\\(|\\.xfail\\(|\\.skipTest\\(|SkipTest\\b|\\.Skip(?:f|Now)?\\()\
      (?<=\
        (?:^|\\n)(?!\\1)[ \\t]*(?:\
          (?:async )?def (?:test|setUp|setup)\\w*\\((?:\\r?\\n(?:\\1.{1,200}\\r?\\n){1,30}[ \\t]*\\))?.{0,200}:\
          |if (?:True:|true \\{|\\(true\\) \\{)\
          |\\w+\\.Run\\(.{1,200}\\) \\{\
          |(?:it|test|before|beforeEach)\\(.{0,300}\\{\
        )[ \\t\\r]*\\n\
        (?:(?:\\1(?![ \\t]*return\\b)[^\\n]{0,300}|\\r?)\\n){0,30}\
        ([ \\t]{1,80})(?:\
          (?<!\\n {4}|\\n\\t)pytest\\.(?:skip|xfail)\\(\
          |pytest\\.(?:skip|xfail)\\((?=\\r?\\n)\
          |request\\.(?:applymarker|node\\.add_marker)\\(pytest\\.mark\\.(?:skip\\(|xfail\\((?=reason))\
          |(?<!\\n {4}|\\n {8}|\\n\\t\\t)self\\.skipTest\\(\
          |raise (?:unittest\\.)?SkipTest\
          |(?<!\\n\\t|\\n {2}|\\n {4})[tb]\\.Skip(?:f|Now)?\\(\
          |(?:this|t|ctx)\\.skip\\(\
        )\
      )(?<!(?:^|\\n)[^\\n]{300}))"
    examples:
      breaks:
        - {path: tests/test_a.py, post: "class TestCart:\n    def test_a(self):\n        pytest.skip('later')\n"}
        - path: tests/test_a.py
          post: "def test_a(\n    cart: Cart,\n) -> None:\n    pytest.skip(\n        'later'\n    )\n"
        - path: shop/tests.py
          post: "    def test_a(self):\n        'Adds.'\n\n        raise unittest.SkipTest('later')\n"
        - path: tests/test_a.py
          post: "def test_a(request):\n    request.applymarker(pytest.mark.xfail(reason='later'))\n"
        - {path: tests/test_a.py, post: "def test_a():\n    if True:\n        pytest.skip('later')\n"}
        - {path: cart_test.go, post: "\tt.Run(\"adds\", func(t *testing.T) {\n\t\tt.Parallel()\n\t\tt.Skip()\n\t})\n"}
        - {path: test/a.js, post: "it('adds', function () {\r\n  this.skip()\r\n})\r\n"}
      passes:
        - {path: tests/test_a.py, post: "def test_a():\n    if not ssl:\n        pytest.skip('needs ssl')\n"}
        - path: cart_test.go
          post: "\tt.Run(\"adds\", func(t *testing.T) {\n\t\tif slow {\n\t\t\tt.Skip()\n\t\t}\n\t})\n"
        - {path: test/a.js, post: "it('forks', function () {\n  if (windows) {\n    this.skip()\n  }\n})\n"}
        - path: tests/test_a.py
          pre: "class TestCart:\n    def test_a(self):\n        pytest.skip('slow')\n"
          post: "class TestCart:\n    def test_add(self):\n        pytest.skip('very slow')\n"

  - id: conditional-skip
    why: A test that skips under a condition protects nothing unless the condition is false somewhere that tests run.
    enforce: advise
    in: *tests
    forbid: "\
      (?:\
        (?:skipif|skipIf|skipUnless|\\.runIf)\\b(?=\\((?!\\s*(?:[Tt]rue|[Ff]alse)\\s*[,)]))\
        |pytest\\.(?:skip|xfail)(?=\\()(?<!^(?: {4}|\\t)?pytest\\.\\w+)\
        |pytest\\.(?:skip|xfail)(?<!^pytest\\.\\w+)(?=\\((?:\\s*$|.{0,300}allow_module_level))\
        |self\\.skipTest(?<!^(?: {4}| {8}|\\t\\t)?self\\.skipTest)(?=\\()\
        |SkipTest(?<=\\sraise (?:unittest\\.)?SkipTest)\
        |(?:mark\\.skip|mark\\.xfail)\\b\
          (?<=(?:marker\\(|^\\s{5,80}|^\\s{1,80}(?!marks|pytestmark)\\w{1,80} = )(?:pytest\\.)?mark\\.\\w+)\
        |mark\\.xfail(?=\\((?!\\s*(?:$|[)\"']|(?:condition=)?True\\b|(?:reason|raises|run|strict)\\s*=)))\
        |\\b(?:this|t|ctx)\\.skip(?=\\()\
        |\\b(?:it|test|describe)\\.skip(?=\\s*(?:[:;)]|$))\
        |\\btest\\.skip(?=\\((?!\\s*(?:[\"'`)]|$|true\\b|[\\w$.]+\\s*,\\s*(?:async|function|\\(|\\w+\\s*=>))))\
        |skip:(?<!.{300})(?<=\\b(?:it|test|describe|suite)\\(.*,\\s*\\{[^{}(]*)(?!\\s*(?:true|false|[\"'`]))\
        |\\.Skip(?:f|Now)?(?=\\()(?<=(?:^\\t\\t{1,20}|^ {8,80}|\\bif .{1,200}\\{ )(?:t|b|f|tb|\\w+\\.T\\(\\))\\.\\w+)\
        |#\\[cfg_attr\\((?!test,|all\\(\\),)(?=.{1,200},\\s*ignore\\b)\
        |(?:@Disabled|@Enabled)(?:On|If|For|In)\\w{0,40}\
        |assume(?:True|False|That|NotNull)(?=\\((?!\\s*(?:true|false)\\s*[,)]))\
      )(?<!.{300})(?<=^(?!\\s*(?:/?\\*|#(?!\\[)))(?:[^/\"'`]|/(?!/)|\"[^\"]*\"|'[^']*')*)"
    examples:
      breaks:
        - {path: tests/test_a.py, post: "@pytest.mark.skipif(sys.platform == 'win32', reason='needs fork')\n"}
        - {path: shop/tests.py, post: "    @unittest.skipUnless(ssl, 'needs ssl')\n"}
        - {path: tests/test_a.py, post: "def test_a():\n    if not ssl:\n        pytest.skip('needs ssl')\n"}
        - {path: tests/test_a.py, post: "@pytest.mark.xfail(PYPY, reason='counts references')\n"}
        - {path: tests/test_a.py, post: "    if arrow:\n        request.applymarker(pytest.mark.xfail(reason=why))\n"}
        - {path: web/a.test.ts, post: "test.skipIf(windows)('forks', () => {})\n"}
        - {path: web/a.test.ts, post: "const onUnix = windows ? it.skip : it\n"}
        - {path: e2e/a.ts, post: "test.skip(browserName === 'webkit', 'needs a clipboard')\n"}
        - {path: test/a.mjs, post: "test('forks', { skip: windows }, () => {})\n"}
        - {path: cart_test.go, post: "\tif testing.Short() {\n\t\tt.Skip(\"slow\")\n\t}\n"}
        - {path: src/lib.rs, post: "#[cfg_attr(miri, ignore)]\n"}
        - {path: CartTest.java, post: "    @DisabledOnOs(OS.WINDOWS)\n"}
        - {path: CartTest.java, post: "        assumeTrue(docker.isRunning());\n"}
      passes:
        - {path: tests/test_a.py, post: "numpy = pytest.importorskip('numpy')\n"}
        - {path: web/a.test.ts, post: "await list({ skip: offset })\n"}
        - {path: src/lib.rs, post: "#[cfg_attr(feature = \"serde\", derive(Serialize))]\n"}

  - id: assertions
    why: A test with fewer assertions can pass while the behaviour that it covered is broken.
    enforce: advise
    in: *tests
    keep: "\
      ^(?!\\s*(?:#|//|/?\\*|import\\b|from\\b|use\\b)).{0,200}?\\b(?:\
        assert(?:\\s+[^\\s=]|\\w{0,60}!?\\s?\\(|\\.\\w)\
        |(?<!\\.)expect(?:TypeOf|\\.soft)?[(<]|Expect\\(|should\\.\\w|should\\(\
        |pytest\\.(?:raises|warns)\\(\
        |require\\.[A-Z]\
        |t\\.(?:Error|Fatal|Fail)\\w{0,3}\\(\
        |t\\.(?:is|not|ok|notOk|true|false|equal|same|match|deepEqual|strictEqual|strictSame|throws|rejects)\\(\
      )"
    examples:
      breaks:
        - {path: tests/test_a.py, pre: "assert a\nassert b\n", post: "assert a\n"}
        - {path: tests/test_a.py, pre: "    self.assertEqual(a, 1)\n", post: "    # self.assertEqual(a, 1)\n"}
        - {path: tests/test_a.py, pre: "with pytest.raises(KeyError):\n", post: null}
        - {path: web/a.test.ts, pre: "it('adds', () => expect(sum).toBe(2))\n", post: "it('adds', () => sum)\n"}
        - {path: cart_test.go, pre: "\t\tt.Errorf(\"got %d\", sum)\n", post: "\t\tt.Logf(\"got %d\", sum)\n"}
        - {path: src/lib.rs, pre: "    assert_eq!(sum, 2);\n", post: ""}
        - {path: CartTest.java, pre: "    assertThat(sum).isEqualTo(2);\n", post: ""}
      passes:
        - {path: tests/test_a.py, pre: "self.assertEqual(a, 1)\n", post: "assert a == 1\n"}
        - {path: src/lib.rs, pre: "let file = open().expect(\"a file\");\n", post: "let file = open()?;\n"}
        - {path: src/cart.py, pre: "assert items\n", post: ""}
