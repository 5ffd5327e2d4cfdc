# A skip that always applies blocks. One that depends on a condition is advice, and so is a test that is weakened.
#
# Each language has one set of `utils`, which its first rule defines and the later ones share. In all of them:
#   function, branch, exit   the nodes that decide whether code always runs
#   conditional              code under a branch, or after an early exit
#   owned                    captures the test's name: a skip which moves to another test is new there
#   assertion                a statement or call that can fail a test
# In a list of text patterns, an entry that is itself a list holds pieces that follow one another.
# `onlyIf` keeps most changes from being parsed at all. Patterns here go to ast-grep as they stand, and keys
# are tried in the order written, so the cheap ones come first.
disciplines:
  - id: python
    why: A test that is skipped or expected to fail no longer protects anything.
    fix: &fix-skip Make the test pass, and remove the marker. If it cannot run somewhere, skip it under that condition.
    in: '*.py'
    forbidCode:
      onlyIf:
        added: &python-words 'skip|Skip|xfail|expectedFailure|parametrize\(.*, (\[\]|\(\))\)'
        removed: .
        file: &python-skips '\b(skip|xfail)(\(| as )|[.@](skip|xfail|skipTest)\b|SkipTest|expectedFailure|condition|skip(if|If|Unless)\(\s*(not False|"?''?[TFN01])|parametrize\(.*, (\[\]|\(\))\)'
      rule:
        any:
          - {matches: marker, not: {inside: {matches: function, stopBy: end}}}
          - {matches: skip-call, not: {inside: {matches: function, stopBy: end}}}
          - {matches: skip-call, regex: ^self\., inside: {matches: test, stopBy: {matches: function}}}
          - {matches: skip-call, not: &not-of-pytest {regex: '^(self\.|raise)'}, inside: {matches: plain-test, stopBy: {matches: function}}}
        all: &always [{not: {matches: conditional}}, {matches: owned}]
      utils: &python
        function: {kind: 'function_definition, lambda'}
        branch:
          kind: if_statement, conditional_expression, boolean_operator, except_clause, elif_clause, else_clause,
            case_clause, while_statement
          not: {kind: if_statement, has: &constant {field: condition, regex: '^\(?\s*(True|true|1)\s*\)?$'}}
        exit: {kind: 'return_statement, continue_statement'}
        after-exit: &after-exit
          follows:
            stopBy: # At the test before, or each test of a file would look through all the others.
              any:
                - matches: test
                - regex: '^((@.*\s*)+(async )?def test|[xf]?(it|test|describe|context)(\.skip|\.only)?[( ]["''`])'
            not: {matches: function}
            has: {matches: exit, stopBy: {matches: function}}
        conditional: &conditional
          any:
            - inside: {any: [{matches: branch}, {matches: after-exit}], stopBy: {matches: function}}
            - matches: after-exit
        owned:
          any:
            - inside:
                stopBy: end
                any:
                  - {kind: decorated_definition, has: {field: definition, has: &name {field: name, pattern: $OWNER}}}
                  - {kind: 'function_definition, class_definition', has: *name}
            - &anything {regex: ''}
        test:
          kind: function_definition
          any:
            - has: {field: name, regex: '^(test|setUp|setup|asyncSetUp)'}
            - follows: {kind: decorator, regex: autouse, stopBy: &decorators {not: {kind: 'decorator, comment'}}}
        plain-test: {matches: test, not: {inside: {kind: class_definition, stopBy: end}}}
        # `import pytest as pt`, `from pytest import mark as m` or `m = pytest.mark`
        module-alias:
          kind: identifier
          pattern: $ALIAS
          inside:
            kind: module
            stopBy: end
            has:
              any:
                - has: {kind: aliased_import, regex: '^(pytest|unittest|mark) ', has: &alias {field: alias, pattern: $ALIAS}}
                - has: {kind: assignment, regex: '= (\w+\.)?mark$', has: {field: left, pattern: $ALIAS}}
        skip-alias: # `from unittest import skip as later`
          kind: identifier
          pattern: $ALIAS
          inside:
            kind: module
            stopBy: end
            has:
              regex: '^from (pytest|unittest) '
              has: {kind: aliased_import, regex: '^(skip|xfail|expectedFailure) ', has: *alias}
        mark:
          kind: attribute
          regex: \.(skip|xfail|expectedFailure)$
          any:
            - regex: '^(\w+\.)?mark\.\w+$'
            - {has: &of-alias {field: object, matches: module-alias}, not: {inside: {inside: {kind: 'block > expression_statement'}}}}
        has-condition: # xfail takes one as its first argument, also as a string.
          regex: xfail$
          precedes:
            kind: argument_list
            has:
              any:
                - {nthChild: &first {position: 1, ofRule: {not: {kind: comment}}}, not: {kind: 'keyword_argument, true'}}
                - {kind: keyword_argument, regex: '^condition\b', not: {has: {kind: 'true'}}}
        constant-condition:
          kind: call
          regex: (?xs) ^[\w.]*( skip[iI]f\((\s*|.*\bcondition\s*=\s*)(True|1|not\ False|1\ ==\ 1|["']True["'])
            | skipUnless\(\s*(False|None|0) )\s*[,)]
        marker:
          any:
            - {matches: mark, not: {matches: has-condition}}
            - matches: constant-condition
            - {kind: decorator, regex: '^@[\w.]*parametrize\("?''?[\w, ]+"?''?, (\[\]|\(\))\)$'} # With no cases, pytest skips it.
            - kind: attribute, identifier
              inside: {any: [{kind: decorator}, {kind: call, inside: {kind: decorator}}]}
              any: [{regex: '^(unittest\.(case\.)?)?(skip|xfail|expectedFailure)$'}, {matches: skip-alias}]
        skip-call:
          any:
            - {kind: call, has: {field: function, regex: '^(pytest\.skip|pytest\.xfail|self\.skipTest)$'}}
            - kind: call
              inside: {kind: 'block > expression_statement'}
              has: {field: function, any: [{regex: \.(skip|xfail)$, has: *of-alias}, {matches: skip-alias}]}
            - kind: call
              regex: ^(skip|xfail)\(
              inside:
                kind: expression_statement
                inside: {kind: module, stopBy: end, has: {regex: '^from pytest import [^#]*\b(skip|xfail)\b'}}
            - {kind: raise_statement, regex: '^raise (\w+\.)*SkipTest\b'}
        assertion:
          any:
            - kind: assert_statement
            - {kind: keyword_argument, regex: '^(match|check)\b', inside: {follows: {regex: (raises|warns)$}}}
            - {kind: call, has: {field: function, regex: '(^|\.)_?assert\w*$|^pytest\.(raises|warns|fail)$|^self\.fail$'}}
    examples:
      breaks:
        - {path: test_a.py, post: "@pytest.mark.skip\ndef test_a(): ..."}
        - {path: test_a.py, post: "@mark.xfail(\n    reason='flaky',\n)\ndef test_a(): ..."}
        - {path: test_a.py, post: "def test_a():\n    pytest.skip('later')"}
      passes:
        - {path: test_a.py, post: "def test_a():\n    if not ssl:\n        pytest.skip('needs ssl')"}

  - id: javascript
    why: A skipped test no longer protects anything, and a focused one switches off all the others.
    fix: *fix-skip
    in: ['*.[jt]s', '*.[jt]sx', '*.[cm][jt]s']
    except: &not-ours [node_modules/, vendor/, dist/, '*.min.js']
    forbidCode:
      onlyIf:
        added: &javascript-skips "\
          [.'\"](?:only|skip|fixme|fails?|failing|todo|ignore)['\"]?\\s*[(.\\]<`]|\\b(?:only|skip|todo|ignore):\
          |If\\((?:true|false)\\)|\\b[xf](?:it|test|describe|context|specify)[(.]"
        removed: .
        file: *javascript-skips
      rule:
        any: [{matches: marker}, {matches: fixed-option}]
        all: *always
      utils: &javascript
        function: {kind: 'arrow_function, function_expression, function_declaration, method_definition'}
        branch:
          any:
            - {kind: if_statement, not: {has: *constant}}
            - kind: ternary_expression, binary_expression, catch_clause, switch_case, switch_default
        exit: {kind: 'return_statement, continue_statement'}
        after-exit: *after-exit
        conditional: *conditional
        owned:
          any:
            - inside:
                kind: call_expression
                stopBy: end
                has: {field: arguments, has: {nthChild: 1, kind: 'string, template_string', pattern: $OWNER}}
            - *anything
        runner-call:
          kind: call_expression
          has: {field: function, regex: '^(it|test|describe|suite|specify|Deno\.test|t\.test|before(Each|All)?)\b'}
        test: {matches: function, inside: {kind: arguments, inside: {matches: runner-call}}}
        modifier:
          kind: member_expression, subscript_expression
          regex: (?x) ^(it|test|describe|context|suite|specify|bench|Deno\.test|QUnit|tap)
            (\s*\.(describe|concurrent|sequential|serial|parallel|module|test|shuffle))*
            (\.(each|runIf|skipIf)\([^()]*\))? \s*(\??\.|\[['"])(only|skip|fixme|failing|fails?|todo|ignore)(['"]\])?$
        has-function: {kind: arguments, has: {matches: function, not: {nthChild: 1}}}
        runner-alias: # `import { it as check }`, `const check = test.extend(…)`, or a name such as `dbTest`
          pattern: $ALIAS
          any:
            - regex: '[a-z]Test$'
            - inside:
                kind: program
                stopBy: end
                has:
                  stopBy: {matches: function}
                  any:
                    - {kind: import_specifier, regex: '^(it|test|describe) ', has: *alias}
                    - kind: variable_declarator
                      regex: '^\w+ = ((it|test|describe)$|(it|test|base)\.extend\b)'
                      has: {field: name, pattern: $ALIAS}
        has-condition: # As Playwright takes it, with no test.
          regex: ^test\s*\.(skip|fixme|fail)$
          precedes:
            kind: arguments
            not: {matches: has-function}
            has: {nthChild: *first, not: {kind: 'string, template_string, true'}}
        marker:
          any:
            - matches: modifier
              inside: {any: [{kind: call_expression}, {kind: member_expression}, {kind: ERROR}]}
              not:
                any:
                  - matches: has-condition
                  - {regex: todo$, not: {precedes: {matches: has-function}}}
                  - {regex: ^context, not: {precedes: {matches: has-function}}}
            - kind: member_expression
              regex: ^\w+\.(only|skip|fixme|failing|fails)$
              precedes: &titled {matches: has-function, regex: '^\(\s*["''`]'}
              has: {field: object, matches: runner-alias}
            - kind: identifier
              regex: ^(x(it|test|describe|context|specify)|f(describe|context))$
              inside: {any: [{kind: call_expression}, {kind: member_expression, regex: \.each$}]}
            - {kind: identifier, regex: ^fit$, precedes: *titled}
            - {kind: call_expression, regex: '^(it|test|describe)[\w.]*\.(skipIf\(true|runIf\(false)\)$'}
        option:
          kind: pair
          has: {field: key, regex: ^(skip|only|todo|ignore)$}
          not: {has: {field: value, kind: 'false'}}
          inside: {kind: object, inside: {kind: arguments, inside: {matches: titled-or-deno}}}
        titled-or-deno: {matches: runner-call, regex: '^(Deno\.test|(t\.)?\w+)\('}
        fixed-option: {matches: option, has: {field: value, kind: 'true, string'}}
        skip-call: {kind: call_expression, has: {field: function, regex: '^((this|t|ctx|context)\.skip|t\.todo|pending)$'}}
        assertion:
          kind: call_expression
          has:
            field: function
            regex: (?x) ^(expect(TypeOf|Type|\s*\.soft|\s*\.poll)? | assert\w*(\.\w+)* | [\w.]+\.assert\w*(\.\w+)?
              | t\.(is|not|ok|notOk|true|false|equal|same|match|deepEqual|strictEqual|strictSame|throws|rejects))$
              | \.should(\.[\w.]+)?$
    examples:
      breaks:
        - {path: a.test.ts, post: "it.only('adds', () => {})"}
        - {path: a.test.js, post: "xit('adds', () => {})"}
        - {path: a.mjs, post: "test('adds', { skip: true }, () => {})"}
      passes:
        - {path: a.test.ts, post: "it.todo('subtracts')\nquery.skip(10)"}

  - id: go
    why: A skipped test no longer protects anything, and a focused one switches off all the others.
    fix: *fix-skip
    in: '*_test.go'
    forbidCode:
      onlyIf:
        added: &go-skips 'Skip(f|Now)?\(|\b[FPX](It|Describe|DescribeTable|Context|When|Specify|Entry)\(|build (ignore|never|skip|disabled)|\.M\)\s*\{\s*(os\.Exit\(0|return|\})'
        removed: .
        file: *go-skips
      rule:
        any:
          - {matches: skip-call, inside: {matches: plain-test, stopBy: {matches: function}}}
          - {kind: identifier, regex: '^[FPX](It|Describe|DescribeTable|Context|When|Specify|Entry)$', nthChild: 1,
             inside: {kind: call_expression}}
          - kind: function_declaration # It takes the place of the package's tests, and does not run them.
            regex: '^func TestMain\(\w+ \*testing\.M\)\s*\{\s*(os\.Exit\(0\)|return)?\s*\}'
          - {kind: comment, regex: '^//(go:| \+)build (ignore|never|skip|disabled)\b'}
        all: *always
      utils: &go
        function: {kind: 'function_declaration, method_declaration, func_literal'}
        branch:
          any:
            - {kind: if_statement, not: {has: *constant}}
            - kind: expression_case, default_case, type_case, communication_case
        exit: {kind: 'return_statement, continue_statement'}
        after-exit: *after-exit
        conditional: *conditional
        owned:
          any:
            - inside:
                stopBy: end
                any:
                  - {kind: 'function_declaration, method_declaration', has: *name}
                  - kind: call_expression
                    has: {field: arguments, has: {nthChild: 1, kind: interpreted_string_literal, pattern: $OWNER}}
            - *anything
        plain-test:
          kind: function_declaration, method_declaration
          has: {field: name, regex: ^(Test|Benchmark|Fuzz|Setup)}
        subtest:
          kind: func_literal
          inside: {kind: argument_list, follows: {regex: '\.Run$|^(It|Specify|BeforeEach)$'}}
        test: {any: [{matches: plain-test}, {matches: subtest}]}
        skip-call:
          kind: call_expression
          has:
            field: function
            any:
              - regex: '^((t\w?|b|f|\w+\.T\(\))\.Skip(f|Now)?|Skip)$'
              - regex: \.Skip(f|Now)?$ # On the test's parameter, whatever its name.
                has: {field: operand, pattern: $T}
                inside:
                  stopBy: end
                  has: {field: parameters, has: {regex: '\btesting\.\w+$', has: {field: name, pattern: $T}}}
        assertion:
          kind: call_expression
          has:
            field: function
            regex: (?x) ^((assert|require)\.\w+ | (assert|require|expect)[A-Z]\w* | (\w+\.)?Expect | (t|b|tb)\.(Error|Fatal|Fail)\w*
              | (s|suite)\.((Require|Assert)\(\)\.\w+|Equal\w*|NoError|Error\w*|True|False|Nil|NotNil|Len|Contains))$
    examples:
      breaks:
        - {path: a_test.go, post: "func TestAdd(t *testing.T) {\n\tt.Skip(\"later\")\n}"}
      passes:
        - {path: a_test.go, post: "func TestAdd(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}"}

  - id: rust
    why: An ignored test no longer protects anything.
    fix: *fix-skip
    in: '*.rs'
    forbidCode:
      onlyIf: {added: [&rust-ignore '(?<=[[,]\s{0,80}|^[ \t]{0,80})ignore\s*([\]=,)]|$)', 'cfg\((any\(\)|false|FALSE|not\(test)'], removed: '\*/'}
      rule: {matches: marker, all: [{matches: owned}]}
      utils: &rust
        function: {kind: 'function_item, closure_expression'}
        exit: {kind: expression_statement, has: {kind: return_expression}}
        owned:
          any:
            - {matches: attribute, precedes: {kind: function_item, stopBy: {kind: function_item}, has: *name}}
            - inside: {kind: function_item, stopBy: end, has: *name}
            - *anything
        attribute: {any: [{kind: attribute_item}, {kind: token_tree, follows: {regex: '^#$'}}]} # Also inside a macro.
        marker:
          matches: attribute
          any:
            - regex: '^#?\[\s*(ignore\s*[\]=]|cfg_attr\(\s*(test|all\(\)),\s*ignore\b)'
            - regex: '^#\[cfg\((any\(\)|false|FALSE|not\(test\))\)\]' # Never compiled.
              precedes:
                any: [{matches: test}, {kind: mod_item, has: {field: body, has: {matches: test}}}]
                stopBy: {not: {kind: 'attribute_item, line_comment'}}
        test:
          kind: function_item
          follows:
            kind: attribute_item
            regex: '^#\[(\w+::)*\w*test(_case)?\b'
            stopBy: {not: {kind: 'attribute_item, line_comment'}}
        assertion:
          kind: macro_invocation
          has: {field: macro, regex: '(^|::)(prop_)?assert'}
          inside: {stopBy: end, any: [{matches: test}, {kind: mod_item, has: {field: name, regex: test}}]}
    examples:
      breaks:
        - {path: src/lib.rs, post: "#[test]\n#[ignore = \"flaky\"]\nfn adds() {}"}
      passes:
        - {path: src/lib.rs, post: "/// Runs the tests marked #[ignore].\n#[cfg_attr(miri, ignore)]\nfn adds() {}"}

  - id: java
    why: A disabled test no longer protects anything.
    fix: *fix-skip
    in: ['*Test*.java', '*IT.java', '**/test/**/*.java', '**/tests/**/*.java', '**/src/*Test/**/*.java']
    forbidCode:
      onlyIf:
        added: &jvm-skips '(Disabled|Ignored?)\b|enabled\s*=\s*false|assume(True|False)|abort\(|SkipException'
        removed: .
        file: *jvm-skips
      rule: &marker-or-call
        any:
          - matches: marker
          - {matches: skip-call, inside: {matches: test, stopBy: {matches: function}}}
        all: *always
      utils: &java
        function: {kind: 'method_declaration, constructor_declaration, lambda_expression'}
        branch:
          any:
            - {kind: if_statement, not: {has: *constant}}
            - kind: ternary_expression, catch_clause, switch_block
        exit: {kind: 'return_statement, continue_statement'}
        after-exit: *after-exit
        conditional: *conditional
        owned: &owned-by-member
          any: [{inside: {kind: 'method_declaration, class_declaration', stopBy: end, has: *name}}, *anything]
        test: {kind: method_declaration, has: &jvm-test {kind: modifiers, regex: '@[\w.]*(Test|Before)'}}
        marker:
          any:
            - {kind: 'marker_annotation, annotation', regex: &jvm-marker '^@([a-z.]+\.)?(Disabled|Ignored?)(\s*\(|$)'}
            - {kind: annotation, regex: &jvm-switched-off '(?s)^@Test\s*\(.*\benabled\s*=\s*false'}
        skip-call:
          kind: method_invocation, throw_statement
          regex: &jvm-skip-call (?x) ^(\w+\.)?(assumeTrue\(\s*false|assumeFalse\(\s*true)\s*[,)]
            | ^(Assumptions\.)?abort\( | ^throw\s+(new\s+)?SkipException
        assertion:
          kind: method_invocation
          has: {field: name, regex: &jvm-assertion '^(assert\w*|verify\w*|fail)$'}
    examples:
      breaks:
        - {path: CartTest.java, post: "class CartTest { @Test @Disabled(\"flaky\") void adds() {} }"}
      passes:
        - {path: CartTest.java, post: "class CartTest { @DisabledOnOs(OS.WINDOWS) void adds() {} }"}

  - id: kotlin
    why: A disabled test no longer protects anything.
    fix: *fix-skip
    in: ['*Test*.kt', '*Spec.kt', '*IT.kt', '**/test/**/*.kt', '**/src/*Test/**/*.kt']
    forbidCode:
      onlyIf:
        added: &kotlin-skips '(Disabled|Ignored?)\b|enabled\s*=\s*false|assume(True|False)|abort\(|SkipException|\bx\w+\(|"(!|f:)\w'
        removed: .
        file: *kotlin-skips
      rule: *marker-or-call
      utils: &kotlin
        function: {kind: 'function_declaration, anonymous_function, lambda_literal'}
        branch:
          any:
            - {kind: if_expression, not: {has: *constant}}
            - kind: when_entry, catch_block, elvis_expression
        exit: {kind: jump_expression, regex: ^(return|continue)}
        after-exit: *after-exit
        conditional: *conditional
        owned:
          any:
            - inside:
                stopBy: end
                any:
                  - kind: function_declaration, class_declaration
                    has: {kind: 'simple_identifier, type_identifier', pattern: $OWNER}
                  - {kind: call_expression, has: {kind: call_suffix, has: {has: {nthChild: 1, regex: '^"', pattern: $OWNER}}}}
            - *anything
        test: {kind: function_declaration, has: *jvm-test}
        has-lambda: {kind: call_suffix, has: {kind: annotated_lambda}}
        marker:
          any:
            - {kind: annotation, any: [{regex: *jvm-marker}, {regex: *jvm-switched-off}]}
            - kind: annotation # `import org.junit.Ignore as Later`
              has: {kind: type_identifier, stopBy: end, pattern: $ALIAS}
              inside:
                kind: source_file
                stopBy: end
                has: {has: {regex: '^import [\w.]+\.(Disabled|Ignore) as ', has: {kind: import_alias, has: {pattern: $ALIAS}}}}
            # Kotest: a prefix on the function or on the title, or a setting.
            - kind: simple_identifier
              regex: ^x(test|it|describe|context|should|given|when|then|feature|scenario|expect)$
              precedes: {matches: has-lambda}
            - {kind: string_literal, regex: '^"(!|f:)', precedes: {matches: has-lambda}}
            - {kind: call_expression, regex: '^(test|it|describe|context|should)\("(!|f:)'}
            - kind: value_argument
              regex: ^enabled\s*=\s*false$
              inside: {inside: {matches: has-lambda, follows: {regex: \.config$}}}
        skip-call: {kind: 'call_expression, jump_expression', regex: *jvm-skip-call}
        assertion:
          any:
            - {kind: call_expression, has: {nthChild: 1, regex: '^(\w+\.)?(assert\w*|(co)?[vV]erify\w*|fail)$|\.should[A-Z]\w*$'}}
            - {kind: infix_expression, has: {nthChild: 2, regex: ^should}}
    examples:
      breaks:
        - {path: CartTest.kt, post: "class CartTest {\n    @Disabled\n    @Test\n    fun adds() {}\n}"}
      passes:
        - {path: CartTest.kt, post: "class CartTest {\n    // @Ignore\n    @Test\n    fun adds() {}\n}"}

  - id: csharp
    why: A skipped test no longer protects anything.
    fix: *fix-skip
    in: ['*Test*.cs', '*Spec*.cs', '*Facts.cs', '**/*[Tt]est*/**/*.cs']
    forbidCode:
      onlyIf: {added: &csharp-skips '\b(Skip|Ignore|Explicit|Inconclusive)', removed: ., file: *csharp-skips}
      rule: *marker-or-call
      utils: &csharp
        function: {kind: 'method_declaration, local_function_statement, lambda_expression'}
        branch:
          any:
            - {kind: if_statement, not: {has: *constant}}
            - kind: conditional_expression, catch_clause, switch_section, preproc_if
        exit: {kind: 'return_statement, continue_statement'}
        after-exit: *after-exit
        conditional: *conditional
        owned: *owned-by-member
        test: {kind: method_declaration, has: {kind: attribute_list, regex: 'Test|Fact|Theory|SetUp'}}
        has-condition: {kind: attribute, regex: '\bSkip(When|Unless)\s*='}
        marker:
          kind: attribute
          any:
            - regex: '^([\w.]+\.)?(Ignore|Explicit|Skip)(Attribute)?(\s*\(|$)'
              inside: {inside: {kind: 'method_declaration, class_declaration'}}
            - has: {field: name, pattern: $ALIAS} # `using Later = NUnit.Framework.IgnoreAttribute;`
              inside:
                kind: compilation_unit
                stopBy: end
                has: {kind: using_directive, regex: '\.(Ignore|Explicit)Attribute;', has: {field: name, pattern: $ALIAS}}
            - regex: '^[\w.]*(Fact|Theory|Data|Test)'
              has: {has: {kind: attribute_argument, regex: '^(Skip|Ignore|Explicit)\s*=', not: {regex: '(null|false)$'}}}
          not: {matches: has-condition}
        skip-call:
          kind: invocation_expression
          regex: '^(Assert\.(Ignore|Inconclusive|Skip)\(|(Skip\.If|Assert\.SkipWhen)\(\s*true\b)'
        assertion:
          kind: invocation_expression
          has: {field: function, regex: '^\w*Assert\.|\.(Should\w*|Verify\w*)(<.*>)?$'}
    examples:
      breaks:
        - {path: CartTests.cs, post: "class CartTests { [Fact(Skip = \"flaky\")] public void Adds() {} }"}
      passes:
        - {path: CartTests.cs, post: "class CartTests { [Fact] public void Pages() { items.Skip(2); } }"}

  - id: ruby
    why: A skipped test no longer protects anything, and a focused one switches off all the others.
    fix: *fix-skip
    in: ['*_spec.rb', '*_test.rb', 'test_*.rb']
    forbidCode:
      onlyIf:
        added: &ruby-skips '\b(skip|pending|focus|[xf](it|describe|context|specify|example|scenario|feature))\b'
        removed: .
        file: *ruby-skips
      rule: *marker-or-call
      utils: &ruby
        function: {kind: 'method, singleton_method, do_block, block'}
        branch:
          any:
            - {kind: 'if, if_modifier', not: {has: *constant}}
            - kind: unless, unless_modifier, conditional, binary, rescue, rescue_modifier, case
        exit: {kind: 'return, next'}
        after-exit: *after-exit
        conditional: *conditional
        owned:
          any:
            - inside:
                stopBy: end
                any:
                  - {kind: method, has: *name}
                  - all: [{has: {field: block, regex: ''}}]
                    has: {field: arguments, has: {nthChild: 1, kind: string, pattern: $OWNER}}
            - *anything
        runner-call:
          kind: call
          has: {field: method, regex: ^(it|specify|example|scenario|test|describe|context|feature|before|setup)$}
        test:
          any:
            - {kind: method, has: {field: name, regex: ^(test_|setup$)}}
            - {kind: 'do_block, block', inside: {matches: runner-call}}
        metadata: {inside: {kind: argument_list, inside: {matches: runner-call}}, not: {nthChild: 1}}
        option: {kind: pair, regex: '^:?(skip|pending|focus)\b', matches: metadata, not: {regex: '(false|nil)$'}}
        marker:
          any:
            - kind: identifier
              regex: ^([xf](it|describe|context|specify|example|scenario|feature)|skip|pending)$
              precedes: {stopBy: end, any: [{kind: 'do_block, block'}, {regex: '^["'']', follows: {regex: ^x}}]}
              not: {follows: {regex: '^\.$', not: {follows: {regex: ^RSpec$}}}}
            - {kind: simple_symbol, regex: '^:(skip|pending|focus)$', matches: metadata}
            - {matches: option, has: {field: value, kind: 'true, string'}}
        skip-call:
          kind: identifier, call
          regex: '^(skip|pending)($|[ (])'
          not: {has: {kind: 'do_block, block'}}
          any:
            - inside: {kind: 'body_statement, block_body, then, else'}
            - inside: {kind: 'if_modifier, unless_modifier', field: body}
        assertion:
          kind: call
          has: {field: method, regex: '^((assert|refute|must_|wont_)\w*|to|not_to|to_not|should|should_not)$'}
    examples:
      breaks:
        - {path: cart_spec.rb, post: "xit 'adds' do\n  expect(sum).to eq 3\nend"}
        - {path: cart_test.rb, post: "def test_adds\n  skip 'later'\nend"}
      passes:
        - {path: cart_spec.rb, post: "it 'forks' do\n  skip 'no fork' if windows?\nend"}

  - id: php
    why: A skipped test no longer protects anything, and a focused one switches off all the others.
    fix: *fix-skip
    in: ['*Test.php', '*TestCase.php', '**/[Tt]ests/**/*.php']
    forbidCode:
      onlyIf: {added: &php-skips 'markTest|->(skip|only|todo)\(', removed: ., file: *php-skips}
      rule: *marker-or-call
      utils: &php
        function: {kind: 'method_declaration, function_definition, anonymous_function, arrow_function'}
        branch:
          any:
            - {kind: if_statement, not: {has: *constant}}
            - kind: conditional_expression, binary_expression, catch_clause, switch_block, match_block
        exit: {kind: 'return_statement, continue_statement'}
        after-exit: *after-exit
        conditional: *conditional
        pest-title: {kind: argument, nthChild: 1, inside: {follows: {regex: ^(it|test|describe)$}}, pattern: $OWNER}
        owned:
          any:
            - inside: {kind: method_declaration, stopBy: end, has: *name}
            - inside: {kind: 'function_call_expression, member_call_expression', stopBy: end,
                       has: {matches: pest-title, stopBy: {matches: function}}}
            - *anything
        collected:
          kind: method_declaration
          any:
            - has: {field: name, regex: ^test}
            - has: {field: attributes, regex: '\bTest\b'}
            - follows: {kind: comment, regex: '@test\b'}
        test:
          any:
            - matches: collected
            - {kind: method_declaration, has: {field: name, regex: ^setUp}}
            - {matches: function, inside: {inside: {kind: arguments, follows: {regex: ^(it|test|beforeEach)$}}}}
        modifier: {kind: name, inside: {kind: member_call_expression, field: name, regex: '^(it|test|describe)\('}}
        marker: {matches: modifier, regex: ^(skip|only|todo)$, precedes: {regex: '^\(\s*([)''"]|true\b)'},
                 not: {regex: todo, inside: {not: {regex: '\b(function|fn)\b'}}}}
        skip-call:
          kind: member_call_expression, scoped_call_expression
          has: {field: name, regex: ^markTest(Skipped|Incomplete)$}
        assertion:
          any:
            - {kind: 'member_call_expression, scoped_call_expression', has: {field: name, regex: '^(assert|expect[^N])'}}
            - {kind: function_call_expression, has: {field: function, regex: ^(assert|expect$)}}
    examples:
      breaks:
        - {path: CartTest.php, post: "<?php class CartTest { function testAdds() { $this->markTestSkipped('later'); } }"}
      passes:
        - {path: CartTest.php, post: "<?php class CartTest { function testPages() { $query->skip(10); } }"}

  - id: skip-in-body
    why: A test that always skips itself no longer protects anything.
    fix: *fix-skip
    in: &tests
      - 'test*.py'
      - '*_test.py'
      - '*_tests.py'
      - conftest.py
      - '*[._-]test.*[jt]s'
      - '*[._-]spec.*[jt]s'
      - '*[._-]cy.*[jt]s'
      - '*[._-]test.[jt]sx'
      - '*[._-]spec.[jt]sx'
      - '*[._-]cy.[jt]sx'
      - '*_test.go'
      - '*.rs'
      - '*Test*.java'
      - '*IT.java'
      - '*Test*.kt'
      - '*Spec.kt'
      - '*Test*.cs'
      - '*_spec.rb'
      - '*_test.rb'
      - 'test_*.rb'
      - '*Test.php'
      - '**/*[Tt]est*/**/*.cs'
      - '**/src/*Test/**/*.java'
      - '**/src/*Test/**/*.kt'
      - '**/test/**/*.java'
      - '**/test/**/*.kt'
      - '**/[Tt]ests/**/*.php'
      - '**/test/**/*.py'
      - '**/tests/**/*.py'
      - '**/e2e/**/*.py'
      - '**/test/**/*.*[jt]s'
      - '**/tests/**/*.*[jt]s'
      - '**/e2e/**/*.*[jt]s'
      - '**/spec/**/*.*[jt]s'
      - '**/__tests__/**/*.*[jt]s'
      - '**/test/**/*.[jt]sx'
      - '**/tests/**/*.[jt]sx'
      - '**/__tests__/**/*.[jt]sx'
    except: *not-ours
    forbidCode:
      - language: python
        onlyIf: {added: *python-words, removed: ., file: *python-skips}
        rule:
          any:
            - {matches: skip-call, regex: ^raise}
            - {matches: skip-call, not: {any: [*not-of-pytest, {inside: {matches: plain-test, stopBy: {matches: function}}}]}}
            - {matches: marker, inside: {kind: call, regex: '^request\.(applymarker|node\.add_marker)', stopBy: end}}
          inside: &in-test {matches: test, stopBy: {matches: function}}
          all: *always
        utils: *python
      - language: javascript
        onlyIf: {added: &javascript-calls '\b(this|t|ctx|context)\.skip\(|\bt\.todo\(|\bpending\(', removed: ., file: *javascript-calls}
        rule: {matches: skip-call, regex: '^[\w.]+\(\s*([)"''`]|true\b)', not: {has: {matches: has-function}},
               inside: {kind: 'expression_statement, return_statement', inside: *in-test}, all: *always}
        utils: *javascript
      - language: go
        onlyIf: {added: *go-skips, removed: ., file: *go-skips}
        rule: {matches: skip-call, inside: {matches: subtest, stopBy: {matches: function}}, all: *always}
        utils: *go
    examples:
      breaks:
        - {path: test_a.py, post: "class TestCart:\n    def test_a(self):\n        pytest.skip('later')"}
        - {path: a.spec.js, post: "it('adds', function () {\n  this.skip()\n})"}
      passes:
        - {path: a.spec.js, post: "it('forks', function () {\n  if (windows) this.skip()\n})"}

  - id: conditional-skip
    why: A test that skips under a condition protects nothing unless the condition is false somewhere that tests run.
    fix: Check that the test still runs in CI. If it fails there, make it pass instead.
    enforce: advise
    in: *tests
    except: *not-ours
    forbidCode:
      - language: python
        onlyIf: {added: *python-words}
        rule:
          any:
            - {matches: marker, any: [{matches: conditional}, {inside: {matches: function, stopBy: end}}],
               not: {not: {matches: conditional}, inside: {regex: ^request\., stopBy: end, inside: *in-test}}}
            - {matches: mark, all: [{matches: has-condition}]}
            - {kind: call, has: {field: function, regex: '(^|\.)(skipif|skipIf|skipUnless)$'},
               not: {matches: constant-condition}}
            - matches: skip-call
              any: [{matches: conditional}, {inside: {matches: function, stopBy: end}, not: {inside: *in-test}}]
          all: &owned [{matches: owned}]
        utils: *python
      - language: javascript
        onlyIf: {added: 'skip|\.only|fixme|\.fail|runIf|pending\(|ignore:|\bx(it|describe)\b'}
        rule:
          any:
            - {any: [{matches: marker}, {matches: fixed-option}], matches: conditional}
            - matches: modifier
              any: [{matches: has-condition}, {inside: {kind: 'ternary_expression, variable_declarator'}}]
            - {kind: identifier, regex: ^x(it|describe)$, inside: {kind: ternary_expression}}
            - {kind: member_expression, regex: '^(it|test|describe)[\w.]*\.(skipIf|runIf)$',
               not: {precedes: {regex: '^\((true|false)\)$'}}}
            - {matches: option, not: {matches: fixed-option}}
            - matches: skip-call
              inside: {kind: 'expression_statement, return_statement, binary_expression'}
              any: [{matches: conditional}, {regex: '^\w+\.skip\(\s*[^\s)"''`]', not: {regex: '^[\w.]+\(true\b'}}]
          all: *owned
        utils: *javascript
      - language: go
        onlyIf: {added: Skip}
        rule:
          matches: skip-call
          any: &not-always [{matches: conditional}, {not: {inside: *in-test}}]
          all: *owned
        utils: *go
      - language: rust
        onlyIf: {added: *rust-ignore}
        rule: {matches: attribute, regex: '(?s)^#?\[cfg_attr\(.*,\s*ignore\b', not: {matches: marker}, all: *owned}
        utils: *rust
      - language: java
        onlyIf: {added: &jvm-conditions 'Disabled|Enabled|assume|abort\(|SkipException'}
        rule:
          any:
            - {kind: 'annotation, marker_annotation', regex: &jvm-condition '^@(Disabled|Enabled)(On|If|For|In)'}
            - {kind: method_invocation, has: {field: name, regex: &jvm-assumption '^(\w+\.)?assume(True|False|That|NotNull)$'},
               not: {matches: skip-call}}
            - {matches: skip-call, any: *not-always}
          all: *owned
        utils: *java
      - language: kotlin
        onlyIf: {added: *jvm-conditions}
        rule:
          any:
            - {kind: annotation, regex: *jvm-condition}
            - {kind: call_expression, has: {nthChild: 1, regex: *jvm-assumption}, not: {matches: skip-call}}
            - {matches: skip-call, any: *not-always}
          all: *owned
        utils: *kotlin
      - language: csharp
        onlyIf: {added: 'Skip|Ignore|Inconclusive|Assume'}
        rule:
          any:
            - matches: has-condition
            - {matches: marker, all: [{matches: conditional}]}
            - {kind: invocation_expression, regex: '^(Skip\.If(Not)?|Assert\.Skip(When|Unless)|Assume\.That)\(',
               not: {matches: skip-call}}
            - {matches: skip-call, any: *not-always}
          all: *owned
        utils: *csharp
      - language: ruby
        onlyIf: {added: *ruby-skips}
        rule:
          any:
            - {matches: skip-call, all: [{matches: conditional}]}
            - {matches: marker, all: [{matches: conditional}]}
            - {matches: option, not: {matches: marker}}
          all: *owned
        utils: *ruby
      - language: php
        onlyIf: {added: 'markTest|->skip|Requires'}
        rule:
          any:
            - {matches: skip-call, any: *not-always}
            - {matches: modifier, regex: ^skip, not: {matches: marker}}
            - {kind: attribute, regex: ^Requires}
          all: *owned
        utils: *php
    examples:
      breaks:
        - {path: test_a.py, post: "@pytest.mark.skipif(sys.platform == 'win32', reason='needs fork')\ndef test_a(): ..."}
        - {path: a.spec.ts, post: "test.skip(browserName === 'webkit', 'needs a clipboard')"}
      passes:
        - {path: test_a.py, post: "numpy = pytest.importorskip('numpy')"}

  - id: assertions
    why: A test with fewer assertions can pass while the behaviour that it covered is broken.
    fix: Keep the assertion, and make the code meet it.
    enforce: advise
    in: *tests
    except: *not-ours
    keepCode:
      - language: python
        onlyIf:
          removed: 'assert|pytest\.(raises|warns|fail)|\bmatch='
          added: # Quotes that may make code a string, and do not close a new function's docstring.
            - &python-quotes ['^[ \t]*("""|'''''')[ \t]*$', '(?<!:\n\s*"""[^\s"]((?!""")[^]){0,2000}"""[ \t]*)']
        rule: &assertion {matches: assertion}
        utils: *python
      - language: javascript
        onlyIf: &lost-assertion {removed: '[aA]ssert|[eE]xpect|[sS]hould|[vV]erify|require\.|\bt\.', added: &block '^[ \t]*/\*(?!\*)'}
        rule: *assertion
        utils: *javascript
      - {language: go, onlyIf: *lost-assertion, rule: *assertion, utils: *go}
      - {language: rust, onlyIf: *lost-assertion, rule: *assertion, utils: *rust}
      - {language: java, onlyIf: *lost-assertion, rule: *assertion, utils: *java}
      - {language: kotlin, onlyIf: *lost-assertion, rule: *assertion, utils: *kotlin}
      - {language: csharp, onlyIf: *lost-assertion, rule: *assertion, utils: *csharp}
      - {language: php, onlyIf: *lost-assertion, rule: *assertion, utils: *php}
      - language: ruby
        onlyIf: {removed: 'assert|refute|expect|should|must_|wont_', added: ^=begin}
        rule: *assertion
        utils: *ruby
    examples:
      breaks:
        - {path: test_a.py, pre: "assert a\nassert b", post: "assert a\n# assert b"}
      passes:
        - {path: test_a.py, pre: 'self.assertEqual(a, 1)', post: 'assert a == 2'}

  # A test has fewer exact assertions, and more vague ones where they stood.
  - id: vague-assertion
    why: An assertion that nearly any value meets lets a wrong value through.
    fix: Assert the exact value again, and make the code give it.
    enforce: advise
    in: *tests
    except: *not-ours
    when: &vague
      # A bare assert with no equality, or with a way around it.
      - 'assert[ (!](?!.{0,300}(==|(?<!, ["''].{0,300}) is (?!not )))'
      - 'assert .{0,300}( or | \|\| |\bANY\b)'
      # assertTrue, assert.NotNil, Assert.IsNotNull, assert_ne! and their like.
      - - '(assert|Assert|require)[_.]?'
        - '(?i:is_?)?'
        - '(?!notif)(?i:true|false|ok|not|ne!|in|greater|less|positive|contains|includes|match|regex|count|string|array|kind|type)'
      - 'refute'
      # Any exception, or any arguments.
      - 'raises\((Base)?Exception|assert_called(_once)?\(|toThrow\(\)|toHaveBeenCalled\('
      - '#\[should_panic\]|Throws\w*[(<](Exception|Throwable)\b'
      # A check by hand in Go.
      - 'if .{0,200}([<>]|== (0|nil|"")) ?\w* \{$'
      # Matchers, in a chain of calls or as words.
      - '[.>]toBe(Defined|Truthy|Falsy|Greater|Less|Instance|TypeOf|Int|String|Array)'
      - '[.>](toContain|toHaveProperty|toMatch\(|toMatchObject|\w+Containing\(|any(thing)?\(|not\b|exist|ok\b|above|least)'
      - '(\.(is|Be|Should(Be)?)|\bIs\.)(Not|Greater|Less|Positive|Instance|OfType)|\.Not(Be|Null)'
      - '(^\s*|\bassertThat\(.{0,200}\))\.(startsWith|endsWith|contains)\('
      - 'should(Not|BeGreater|BeLess|BeInstance|Contain)|not_to|to_not|\bbe(_| [<>])'
      - 'expect\((typeof |.{0,200} (>|>=|<|<=|!==?) )'
    keepCode:
      - language: python
        onlyIf: &lost-exact
          removed: '[=!]=| is |[eE]q|Same|[bB]e\b|_with\(|With\(|Times\(|Length\(|raises\(|Throw|\.is\(|should_panic'
          near: *vague
        rule: &python-exact
          any:
            - kind: assert_statement
              has: {nthChild: 1, regex: '==| is [A-Z]', not: {regex: ' or |== (\w+\.)?ANY\b'}}
            - kind: call
              regex: '^[\w.]*(assert(\w*Equal|Is|IsNone|_called(_once)?_with|_\w*equal)\(|raises\()'
              not: {regex: '^[\w.]*(raises\((Base)?Exception\b|assertNot|assert\w*(Less|Greater)Equal)'}
          not: &of-truth {regex: '(==|\bis|,) ([Tt]rue|[Ff]alse)\)?$|\((t, )?([Tt]rue|[Ff]alse),'} # A plain assert says as much.
          all: *owned
        utils: *python
      - language: javascript
        onlyIf: *lost-exact
        rule: &javascript-exact
          kind: call_expression
          has:
            field: function
            regex: (?x) \.(toBe(Null|Undefined)? | to(Strict)?Equal | toHaveLength | toHaveBeenCalled(With|Times)
              | toMatch(Inline)?Snapshot | (deep)?([sS]trict)?[eE]qual | eql | is | toThrow(Error)?)$ | ^assertEquals$
          not:
            any:
              - has: {field: function, regex: '\.not\.|^expect\((typeof |[\w.()]+ (>|>=|<|<=|!==?) )'}
              - has: {field: arguments, regex: '^\(\s*expect\.(any|\w+Containing)'}
              - regex: 'Throw(Error)?\(\)$'
          all: *owned
        utils: *javascript
      - language: go
        onlyIf: *lost-exact
        rule: &go-exact
          any:
            - {kind: call_expression, has: {field: function, regex: '(^|\.)((Deep)?Equal\w*|Exactly|JSONEq|Len|ErrorIs)$'},
               not: *of-truth}
            - kind: if_statement
              has: {field: condition, regex: '!=', not: {regex: nil$}}
              all: [{has: {field: consequence, regex: '^\{\s*t\.(Error|Fatal)'}}]
          all: *owned
        utils: *go
      - language: rust
        onlyIf: *lost-exact
        rule: &rust-exact
          any:
            - {matches: assertion, regex: '^[\w:]*assert_eq!|==', not: *of-truth}
            - {kind: attribute_item, regex: '^#\[should_panic\s*[(=]'}
          all: *owned
        utils: *rust
      - language: java
        onlyIf: *lost-exact
        rule: &java-exact
          kind: method_invocation
          has: {field: name, regex: &jvm-exact '(^|\.)(assert(Array)?Equals|assertSame|isEqualTo|containsExactly|shouldBe|assertThrows)$'}
          not: &inexact {any: [*of-truth, {regex: '^[\w.]*Throws\w*[(<](Exception|Throwable)\b'}]}
          all: *owned
        utils: *java
      - language: kotlin
        onlyIf: *lost-exact
        rule: &kotlin-exact
          kind: call_expression, infix_expression
          has: {kind: 'simple_identifier, navigation_expression', regex: *jvm-exact}
          not: *inexact
          all: *owned
        utils: *kotlin
      - language: csharp
        onlyIf: *lost-exact
        rule: &csharp-exact
          kind: invocation_expression
          has: {field: function, regex: '\.((Are)?(Equal|Same)|EqualTo|(Should)?Be(EquivalentTo)?|Throws\w*<.*>)$'}
          not: *inexact
          all: *owned
        utils: *csharp
      - language: ruby
        onlyIf: *lost-exact
        rule: &ruby-exact
          kind: call
          has: {field: method, regex: '^(eql?|equal|assert_equal|must_equal|match_array|contain_exactly)$'}
          not: {inside: {kind: argument_list, follows: {regex: ^(not_to|to_not)$}}}
          all: *owned
        utils: *ruby
      - language: php
        onlyIf: *lost-exact
        rule: &php-exact
          kind: member_call_expression, scoped_call_expression
          has: {field: name, regex: ^(assert(Same|Equals|Count)|toBe|toEqual)$}
          not: *of-truth
          all: *owned
        utils: *php
    examples:
      breaks:
        - {path: test_a.py, pre: 'assert total(cart) == 42', post: 'assert total(cart) is not None'}
        - {path: a.test.js, pre: 'expect(total(cart)).toBe(42)', post: 'expect(total(cart)).toBeDefined()'}
      passes:
        - {path: a.test.js, pre: 'expect(total(cart)).toBe(42)', post: 'expect(total(cart)).toBe(43)'}

  # `vague-assertion` takes a length for exact, so that it sees one made vaguer still. Here a length does not count.
  - id: length-only
    why: An assertion on the length alone lets wrong contents through.
    fix: Assert the exact value again, and make the code give it.
    enforce: advise
    in: *tests
    except: *not-ours
    when: &length '\blen\(|[.>](length|size|count|Length|Count)\b|toHave(Length|Count)|hasSize|HaveCount|\.Len\(|assertCount\('
    keepCode:
      - language: python
        onlyIf: &lost-contents
          removed: '[aA]ssert|[eE]xpect\(|[sS]hould(Be|\()|require\.|\.(to|is)(Strict)?Equal'
          near: # An assertion of one length. A bound is vague, and a length of 0 says all.
            - ['^(?=.{0,300}([aA]ssert|expect|require|[sS]hould|if ))(?!.{0,300}( [<>]=? |Greater|Less|\b0\b)).{0,300}', *length]
        rule: {all: [*python-exact], not: &of-length {regex: *length}}
        utils: *python
      - {language: javascript, onlyIf: *lost-contents, rule: {all: [*javascript-exact], not: *of-length}, utils: *javascript}
      - {language: go, onlyIf: *lost-contents, rule: {all: [*go-exact], not: *of-length}, utils: *go}
      - {language: rust, onlyIf: *lost-contents, rule: {all: [*rust-exact], not: *of-length}, utils: *rust}
      - {language: java, onlyIf: *lost-contents, rule: {all: [*java-exact], not: *of-length}, utils: *java}
      - {language: kotlin, onlyIf: *lost-contents, rule: {all: [*kotlin-exact], not: *of-length}, utils: *kotlin}
      - {language: csharp, onlyIf: *lost-contents, rule: {all: [*csharp-exact], not: *of-length}, utils: *csharp}
      - {language: php, onlyIf: *lost-contents, rule: {all: [*php-exact], not: *of-length}, utils: *php}
      - language: ruby
        onlyIf: *lost-contents
        rule: {all: [*ruby-exact], not: {any: [*of-length, {inside: {kind: argument_list, inside: *of-length}}]}}
        utils: *ruby
    examples:
      breaks:
        - {path: test_a.py, pre: "assert names == ['a', 'b']", post: 'assert len(names) == 2'}
      passes:
        - {path: test_a.py, pre: "assert names == ['a']", post: "assert len(names) == 1\nassert names[0] == 'a'"}

  - id: idle-assertion
    why: An assertion that cannot fail checks nothing.
    fix: Assert what the code should give, and let a failure reach the test runner.
    enforce: advise
    in: *tests
    except: *not-ours
    forbidCode:
      - language: python
        onlyIf: &adds-idle
          added:
            # A constant as the first argument, or alone on a line of a wrapped assertion.
            - '(ssert|require|expect|\.ok|\.[tT]rue|\.[fF]alse)[\w.]{0,20}!?[( ]\s*(t, )?([Tt]rue|[Ff]alse)\b'
            - '^[ \t]*[Tt]rue(,?$| should)|expect\(\d'
            # A bare assert of a number, or of a string or a tuple that is not then compared.
            - 'assert (\d+( [<>!=]+ \d+)?[ \t]*([,#]|$)|not (False|None))'
            - 'assert (f?[''"](?!.{0,300}[''"] (not in|in|==) )|\((?!([^()\n]|\([^()\n]*\))*\) ?[=!.<>in]))'
            - ' or True| or not (?<!whether or not )|\|\| true|, object\)'
            - '>= 0\b|OrEqual\(0'
            # An expect with no matcher.
            - '^[ \t]*expect\(((?!.*\)\.).*\)|.*\)\.to[A-Z]\w+);?$'
            # A failure that is caught, and a branch that never runs.
            - '\bexcept(:|.*\b(Assertion|Base)?(Error|Exception)\b)|(?<!\.)\bcatch\s*[({]|suppress\(|\brescue .*(Exception|Assertion|NotMet)'
            - 'raises\((AssertionError|(Base)?Exception)|assertRaises\((AssertionError|Exception)'
            - '(if|while) \(?([Ff]alse|0|!true)\b| in (\[\]|\(\)):'
            # The same value twice: where it may start, the value, what compares it, and the value again.
            - - '(assert |expect\(|That\(|([eE]q|[sS]ame)\w{0,20}!?[( ]([^(),\n]{1,80}, )?|^[ \t]+)'
              - '(?<value>[\w.$''"]{1,80}(\([^()]{0,80}\))?)'
              - ',\s+| == | is |\)(\.|->)(to|isEqualTo)[\w. ]{0,16}[( ]'
              - '\k<value>(?![\w.(])'
        rule:
          any:
            - kind: assert_statement
              has:
                nthChild: 1
                any:
                  - kind: true, string, tuple
                  - regex: '^(\(\s*True\s*\)|[1-9]\d*( [<>!]=? \d+)?|not (False|None))$'
                  - regex: '^(True or .*|.* or True|len\(.*\) >= 0|isinstance\(.*, object\))$'
                  - pattern: $A == $A
                    not:
                      any:
                        - regex: '^[A-Z]\w*\(' # Two new objects test their equality.
                        - &repeats-a-call # In a test that is named for getting the same result each time.
                          regex: '\)\s*(==|[,)])'
                          inside:
                            stopBy: end
                            regex: (?x) ^([@\[].*\s*)* .*((?i:determinis|idempoten|reproducib|repeat|stable|consisten|twice
                              | cache|memoi|singleton|hash) | [_\ ](same|pure)|[a-z]Same[A-Z])
                            inside: {regex: ''}
                  - {pattern: $A is $A, regex: '^[\w.]+ is'}
                  - pattern: $A or not $A
            - &constant-call
              matches: assertion
              any:
                - regex: '^[\w.$>:-]*(assert|[tT]rue|ok|That)!?[( ]\s*(t, )?[Tt]rue\s*([,)]|$)'
                - regex: '^[\w.$>:-]*[fF]alse\(\s*(t, )?[Ff]alse\s*[,)]'
                - regex: '^[\w.$>:-]*(assert|[tT]rue|ok)!?\(.* \|\| true\)$'
            - &compares-with-itself
              matches: assertion
              regex: &equality '^[\w.$>:-]*([eE]q|Same)'
              has: &twice {has: {pattern: $A, precedes: {regex: '^,$', precedes: {pattern: $A}}}}
              not: *repeats-a-call
            - kind: except_clause
              regex: '^except([^:]*[ (](AssertionError|(Base)?Exception)\b[^:]*)?:'
              not: {has: {any: [{kind: raise_statement}, {matches: assertion}], stopBy: end}}
              inside: {has: {field: body, has: &asserts {matches: assertion, stopBy: end}}}
            - {kind: with_statement, regex: '^with [\w.]*suppress\((AssertionError|Exception)', has: *asserts}
            - kind: with_statement
              regex: '^with [\w.]*[rR]aises\((AssertionError|(Base)?Exception)\):'
              has: {field: body, has: {any: [{kind: assert_statement}, {regex: ^self\.assert}]}}
            - &dead-branch
              kind: if_statement, for_statement
              regex: &never '^(if \(?(False|false|0|!true)\)?|for \w+ in (\[\]|\(\)))\s*[:{]'
              has: *asserts
            - {kind: while_statement, regex: '^while (False|0):', has: *asserts}
        utils: *python
      - language: javascript
        onlyIf: *adds-idle
        rule:
          any:
            - {pattern: expect($A).$_($A), not: *repeats-a-call}
            - {pattern: expect($A).to.$_($A), not: *repeats-a-call}
            - {pattern: expect($_), inside: {kind: expression_statement}}
            - kind: expression_statement
              any: &expects-constant
                - regex: '^expect\((true|1)\)(\.|->)(toBe(True|Truthy|Defined)\(|to.be.(true|ok|truthy))'
                - regex: '^expect\(false\)(\.|->)(toBeFals|to.be.fals)'
                - regex: '^expect\(.* \|\| true\)'
                - regex: '^expect\(\d+( [+*-] \d+)?\)(\.|->)to(Be|Equal)\(\d+\)'
            - {kind: expression_statement, regex: '^expect\(.*\)\.to[A-Z]\w+;?$'} # The matcher is never called.
            - {kind: call_expression, regex: '\.length\)\.toBeGreaterThanOrEqual\(0\)$'}
            - *constant-call
            - *compares-with-itself
            - &swallowed
              kind: catch_clause
              not:
                any:
                  - has: {any: [{kind: throw_statement}, {matches: assertion}, {regex: '^(done|fail|reject)$'}], stopBy: end}
                  - regex: '\.(set|add|Add|push|completeExceptionally)\((e|t|ex|err|error)\)' # Kept, to be asserted on later.
              inside: {has: {field: body, has: *asserts}}
            - *dead-branch
        utils: *javascript
      - {language: go, onlyIf: *adds-idle, rule: {any: [*constant-call, *compares-with-itself, *dead-branch]}, utils: *go}
      - language: rust
        onlyIf: *adds-idle
        rule:
          any:
            - *constant-call
            - {matches: assertion, regex: ^assert_eq, has: {kind: token_tree, all: [{has: {nthChild: 1, pattern: $A}},
                {has: {nthChild: 2, pattern: $A}}], regex: '^\(\s*\w+,\s*\w+\s*\)$'}}
            - &dead-expression {kind: if_expression, regex: *never, has: *asserts}
        utils: *rust
      - language: java
        onlyIf: *adds-idle
        rule:
          any:
            - *constant-call
            - *compares-with-itself
            - {pattern: assertThat($A).isEqualTo($A), not: *repeats-a-call}
            - {regex: '^catch \((AssertionError|Throwable)\b', all: [*swallowed]}
            - *dead-branch
        utils: *java
      - language: kotlin
        onlyIf: *adds-idle
        rule:
          any:
            - *constant-call
            - {matches: assertion, regex: *equality, has: {has: *twice}, not: *repeats-a-call}
            - {kind: infix_expression, regex: ^true shouldBe true$}
            - kind: catch_block
              regex: '^catch \(\w+: (AssertionError|Throwable)\)'
              not: {has: {any: [{regex: ^throw\b}, {matches: assertion}], stopBy: end}}
              follows: {kind: statements, has: *asserts, stopBy: end}
            - *dead-expression
        utils: *kotlin
      - language: csharp
        onlyIf: *adds-idle
        rule:
          any:
            - *constant-call
            - *compares-with-itself
            - {regex: '^catch\s*(\{|\((Assert\w*|Xunit)?Exception\b)', all: [*swallowed]}
            - *dead-branch
        utils: *csharp
      - language: php
        onlyIf: *adds-idle
        rule:
          any:
            - *constant-call
            - *compares-with-itself
            - {kind: expression_statement, any: *expects-constant}
            - kind: catch_clause
              regex: '^catch \(\\?(Throwable|Exception|[\w\\]*(AssertionFailedError|ExpectationFailedException))\b'
              not: {has: {any: [{regex: '^(throw\b|fail$)'}, {matches: assertion}], stopBy: end}}
              inside: {has: {field: body, has: *asserts}}
            - *dead-branch
        utils: *php
      - language: ruby
        onlyIf: *adds-idle
        rule:
          any:
            - *constant-call
            - *compares-with-itself
            - {kind: call, any: *expects-constant}
            - {kind: if, regex: ^if false\b, has: *asserts}
            - kind: rescue
              regex: '^rescue [\w:]*(\bException|::Assertion|ExpectationNotMetError)\b'
              not: {has: {any: [{regex: ^(raise|flunk)\b}, {matches: assertion}], stopBy: end}}
              follows: {stopBy: end, any: [*assertion, {has: *asserts}]}
            - matches: assertion
              all:
                - has: {field: receiver, pattern: expect($A)}
                - has: {field: arguments, has: {regex: '^(eql?|be)\b', has: {field: arguments, has: {pattern: $A}}}}
                - has: {field: method, regex: ^to$}
              not: *repeats-a-call
        utils: *ruby
    examples:
      breaks:
        - {path: test_a.py, post: 'assert True'}
        - {path: a.test.js, post: 'expect(total).toBe(total)'}
      passes:
        - {path: test_a.py, post: 'assert cart.is_empty is True'}

  - id: early-return
    why: The assertions after a return do not run, and the test passes without them.
    fix: Remove the return. If the test cannot run somewhere, skip it under that condition, so that this shows.
    enforce: advise
    in: *tests
    except: *not-ours
    forbidCode:
      - language: python
        onlyIf:
          added:
            - &ends-process 'exit\(0?\)|Assert\.Pass'
            # A return that opens a branch, or may open an old one.
            - &opens-branch '(\b(if|except|catch)\b.*(\n\s*(\{\s*)?((#|//).*\n\s*){0,9})?|(?<![^])\s*)\breturn\b'
            # Any other, unless the new lines show that its block ends there.
            - - &exit-line '^(?=(?<depth>[ \t]*))\k<depth>(return|continue|next)\b'
              - '(?!.*\n(\n|\k<depth>[ \t)\]}].*\n){0,200}(?!\k<depth>).)'
        rule: &returns-early
          any:
            - matches: exit
            - {kind: expression_statement, regex: '^(sys|os|process)\._?exit\(0?\)', inside: {inside: *in-test}}
            - &always-returns {kind: if_statement, has: *constant, regex: &guard '^if\b[^\n]*[:){]\s*(\{\s*)?((#|//).*\s*)*return\b.*\s*\}?$'}
            # A test gives up before it has asserted anything: under a condition, or when its own set-up fails.
            - any:
                - {kind: if_statement, regex: *guard}
                - {kind: try_statement, regex: '\b(except|catch)\b[^\n]*[:{]\s*((#|//).*\s*)*return\b.*\s*\}?$'}
              not: &has-asserted
                any:
                  - regex: 'return [\w.$>-]*(skip|Skip|pending|fail|reject|done\(\w)' # This shows in the report.
                  - has: *asserts
                  - follows: {stopBy: end, any: [*assertion, {has: *asserts}]}
              inside: {inside: *in-test}
          precedes: &before-assertions {stopBy: end, not: {matches: function}, any: [*assertion, {has: *asserts}]}
        utils: *python
      - language: javascript
        onlyIf: &adds-return
          added:
            - *ends-process
            - *opens-branch
            - [*exit-line, '(?!.*\n(\n|\k<depth>[ \t)\]}].*\n){0,200}(?!\k<depth>)[ \t]*(\}|end\b))']
            - '\breturn\b[^;\n]*;[ \t]*\w'
        rule: *returns-early
        utils: *javascript
      - {language: java, onlyIf: *adds-return, rule: *returns-early, utils: *java}
      - {language: php, onlyIf: *adds-return, rule: *returns-early, utils: *php}
      - language: go
        onlyIf: {added: '\breturn[ \t]*([;}]|$|//)|\bcontinue\b(?!\s*\})'} # A test returns no value.
        rule:
          any:
            - matches: exit
            - *always-returns
            # Further down, such a guard is how a table of cases deals with those that must fail.
            - {kind: if_statement, regex: *guard, nthChild: *first, inside: {inside: *in-test}}
          precedes: *before-assertions
        utils: *go
      - language: csharp
        onlyIf: *adds-return
        rule:
          any: [*returns-early, {kind: expression_statement, regex: '^Assert\.Pass\(', precedes: *before-assertions}]
        utils: *csharp
      - language: rust
        onlyIf: *adds-return
        rule:
          any:
            - matches: exit
            - {kind: expression_statement, regex: '^if true \{\s*return\b'}
            - {kind: expression_statement, regex: *guard, not: *has-asserted, inside: {inside: *in-test}}
          precedes: *before-assertions
        utils: *rust
      - language: kotlin
        onlyIf: *adds-return
        rule:
          any:
            - matches: exit
            - {kind: if_expression, regex: '^if \(true\)[\s{]*return\b'}
            - {kind: if_expression, regex: *guard, not: *has-asserted, inside: {inside: *in-test}}
          precedes: *before-assertions
        utils: *kotlin
      - language: ruby
        onlyIf: *adds-return
        rule:
          any:
            - matches: exit
            - {kind: if_modifier, regex: ^(return|next) if true$}
            - {kind: 'if_modifier, unless_modifier', regex: ^(return|next)\b, not: *has-asserted, inside: {inside: {matches: test}}}
          precedes: *before-assertions
        utils: *ruby
    examples:
      breaks:
        - {path: test_a.py, post: "def test_a():\n    return\n    assert a"}
      passes:
        - {path: test_a.py, post: "def test_a(fails):\n    if fails:\n        assert b\n        return\n    assert a"}

  # A match is a test that has to pass, so one is lost when the file gains a mark that expects a failure.
  - id: expected-failure
    why: A test that is now expected to fail passes while the code is broken.
    fix: Make the test pass again. If the code should now fail, assert how.
    enforce: advise
    in: *tests
    except: *not-ours
    when: &expects-failure 'should_panic|\bexpected(Exceptions)?\s*=\s*\{?[\w.]+(\.|::)class|ExpectedException\(|expectException\(|\)->throws\('
    keepCode:
      - language: rust
        onlyIf: &marked {near: *expects-failure}
        rule:
          kind: identifier
          pattern: $OWNER
          inside:
            matches: test
            field: name
            not: {follows: {regex: '^#\[.*should_panic', stopBy: {not: {kind: 'attribute_item, line_comment'}}}}
        utils: *rust
      - language: java
        onlyIf: *marked
        rule:
          kind: identifier
          pattern: $OWNER
          inside: {matches: test, field: name, not: &expects {has: {kind: modifiers, regex: '\bexpected(Exceptions)?\s*='}}}
        utils: *java
      - language: kotlin
        onlyIf: *marked
        rule: {kind: simple_identifier, pattern: $OWNER, inside: {matches: test, not: *expects}}
        utils: *kotlin
      - language: csharp
        onlyIf: *marked
        rule:
          kind: identifier
          pattern: $OWNER
          inside: {matches: test, field: name, not: {has: {kind: attribute_list, regex: ExpectedException}}}
        utils: *csharp
      - language: php
        rule:
          any:
            - {kind: name, pattern: $OWNER, inside: {matches: collected, field: name, not: {regex: expectException\(}}}
            - {matches: pest-title, not: {inside: {kind: member_call_expression, regex: \)->throws\(, stopBy: {matches: function}}}}
        utils: *php
    examples:
      breaks:
        - {path: src/lib.rs, pre: "#[test]\nfn adds() {}", post: "#[test]\n#[should_panic]\nfn adds() {}"}
      passes:
        - {path: src/lib.rs, pre: '', post: "#[test]\n#[should_panic]\nfn refuses() {}"}

  - id: empty-test
    why: A test with nothing in it passes whatever the code does.
    fix: Give the test its checks back.
    enforce: advise
    in: *tests
    except: *not-ours
    forbidCode:
      - language: python
        onlyIf: {removed: 'assert|raises'}
        rule:
          kind: function_definition
          regex: '^(async )?def test'
          has: {field: body, not: {has: {regex: ., not: {regex: '^(pass$|\.\.\.$|return$|["''#])'}}}}
      - language: javascript
        onlyIf: &loses-assertion {removed: '[aA]ssert|[eE]xpect|[sS]hould|require\.|\bt\.'}
        rule:
          kind: call_expression
          regex: '^(it|test)\('
          has: {field: arguments, has: {has: &empty-body {field: body, regex: '^\{(\s|//.*)*\}$'}}}
      - {language: go, onlyIf: *loses-assertion, rule: &empty {matches: test, has: *empty-body}, utils: *go}
      - {language: rust, onlyIf: *loses-assertion, rule: *empty, utils: *rust}
      - {language: java, onlyIf: *loses-assertion, rule: *empty, utils: *java}
      - {language: csharp, onlyIf: *loses-assertion, rule: *empty, utils: *csharp}
      - {language: php, onlyIf: *loses-assertion, rule: *empty, utils: *php}
      - language: kotlin
        onlyIf: *loses-assertion
        rule: {matches: test, has: {kind: function_body, regex: '^\{(\s|//.*)*\}$'}}
        utils: *kotlin
      - language: ruby
        onlyIf: {removed: 'assert|refute|expect|should|must_|wont_'}
        rule: {matches: test, regex: '^(do|def test_\w+)(\s|#.*)*end$'}
        utils: *ruby
    examples:
      breaks:
        - {path: test_a.py, pre: "def test_a():\n    assert a", post: "def test_a():\n    pass"}
      passes:
        - {path: test_a.py, pre: "def test_a():\n    assert a", post: "def test_a():\n    check(a)"}

  # A match is the test's name, so that one which moves to another file is known there. $CONTENT is the whole test, by
  # which a renamed one is told from one that was deleted while another was added.
  - id: lost-test
    why: A test that is deleted, or named so that the runner does not collect it, no longer protects anything.
    fix: Keep the test where the runner finds it, unless the behaviour that it covers is gone too.
    enforce: advise
    in: *tests
    except: [node_modules/, vendor/, dist/, '*.py', '!test*.py', '!*_test.py', '!*_tests.py']
    keepCode:
      - language: python
        onlyIf:
          removed: 'def test|class '
          added:
            - *python-quotes
            - 'if (False|0):'
            - '@[\w.]*fixture.*\n(?![ \t]*(@|def |async ))'
            - 'def __init__(?<!\bclass [^]{0,4000})' # In a class that was there before.
        rule:
          kind: identifier
          regex: ^test
          inside:
            kind: function_definition
            field: name
            pattern: $CONTENT
            not:
              any:
                - follows: {kind: decorator, regex: '^@[\w.]*fixture\b', stopBy: *decorators}
                - inside:
                    stopBy: end
                    any:
                      - kind: function_definition
                      - kind: class_definition # pytest collects a plain one by its name, unless it has a constructor.
                        regex: '^class \w+(\((object)?\))?:'
                        any: [{not: {regex: ^class Test}}, {regex: __init__, has: {field: body, has: {regex: ^def __init__}}}]
                      - {kind: if_statement, regex: *never}
      - language: javascript
        onlyIf: {removed: '\b[xf]?(it|test|specify)\b', added: [*block, 'if \(false\)']}
        rule:
          kind: string, template_string
          nthChild: 1
          inside:
            matches: has-function
            pattern: $CONTENT
            follows:
              stopBy: end
              regex: '^(\(.*\? )?([xf]?(it|test|specify)|Deno\.test)\b'
              not: {regex: '^test\.(describe|step|before|after)'}
          not: {inside: {kind: if_statement, regex: ^if \(false\), stopBy: end}}
        utils: *javascript
      - language: go
        onlyIf: {removed: '^func .*(Test|Fuzz)', added: *block}
        rule:
          kind: identifier, field_identifier
          regex: '^(Test|Fuzz)([^a-z]|$)'
          inside: {matches: plain-test, field: name, pattern: $CONTENT}
        utils: *go
      - language: rust
        onlyIf: {removed: [&rust-test '#\[[\w:]*test', '\bfn \w+\(\)'], added: *block, file: *rust-test}
        rule: {kind: identifier, inside: {matches: test, field: name, pattern: $CONTENT}}
        utils: *rust
      - language: java
        onlyIf: {removed: '@\w*Test|\bvoid ', added: [*block, '\bprivate void']}
        rule:
          kind: identifier
          inside:
            kind: method_declaration
            field: name
            pattern: $CONTENT
            has: &annotated {kind: modifiers, regex: '@[\w.]*Test', not: {regex: '\bprivate$'}}
      - language: kotlin
        onlyIf: {removed: '@\w*Test|\bfun |\b(test|it|should)\(', added: *block}
        rule:
          any:
            - {kind: simple_identifier, inside: {kind: function_declaration, has: *annotated, pattern: $CONTENT}}
            - kind: value_arguments
              precedes: {kind: annotated_lambda, pattern: $CONTENT}
              inside: {follows: {regex: '^x?(test|it|should)$'}}
      - language: csharp
        onlyIf: {removed: 'Test|Fact|Theory|\b(void|Task) ', added: *block}
        rule:
          kind: identifier
          inside:
            kind: method_declaration
            field: name
            pattern: $CONTENT
            has: {kind: attribute_list, has: {regex: '^\w*(Test|TestCase|TestMethod|Fact|Theory)\b'}}
      - language: ruby
        onlyIf: {removed: 'def test_|\b[xf]?(it|test|specify|scenario)\b', added: ^=begin}
        rule:
          any:
            - {kind: identifier, regex: ^test_, inside: {kind: method, field: name, pattern: $CONTENT}}
            - kind: string
              nthChild: 1
              inside:
                follows: {regex: '^([xf]?(it|test|specify|scenario)|skip|pending)$'}
                precedes: {kind: 'do_block, block', pattern: $CONTENT}
      - language: php
        onlyIf: {removed: '[tT]est|\bit\(', added: *block}
        rule:
          any:
            - {kind: name, inside: {matches: collected, field: name, pattern: $CONTENT}}
            - {kind: argument, nthChild: 1, inside: {follows: {regex: ^(it|test)$}, pattern: $CONTENT}}
        utils: *php
    examples:
      breaks:
        - {path: test_a.py, pre: 'def test_tax(): ...', post: 'def _test_tax(): ...'}
        - {path: a.test.js, pre: "it('adds', () => {})", post: null}
      passes:
        - {path: test_a.py, pre: 'def test_tax(): ...', post: 'def test_sales_tax(): ...'}

  # In the other languages, two tests of one name both run or do not compile.
  - id: shadowed-test
    why: A later test of the same name replaces this one, which then never runs.
    fix: Give one of the two another name.
    enforce: advise
    in: *tests
    except: *not-ours
    forbidCode:
      - language: python
        onlyIf: {added: &test-names 'def test\w*|class Test\w*', twice: *test-names}
        rule:
          matches: definition
          precedes: {matches: definition, stopBy: end}
        utils:
          named: {kind: 'function_definition, class_definition', has: {field: name, regex: '^[tT]est', pattern: $OWNER}}
          definition:
            any:
              - {matches: named, not: {inside: {kind: decorated_definition}}}
              - {kind: decorated_definition, has: {matches: named}, not: {regex: '^@[\w.]*(overload|property|setter)'}}
      - language: ruby
        onlyIf: {added: *test-names, twice: *test-names}
        rule:
          matches: definition
          precedes: {matches: definition, stopBy: end}
        utils:
          definition: {kind: method, has: {field: name, regex: ^test_, pattern: $OWNER}}
    examples:
      breaks:
        - {path: test_a.py, pre: 'def test_tax(): a()', post: "def test_tax(): a()\ndef test_tax(): b()"}
      passes:
        - {path: test_a.py, post: "class TestA:\n  def test_tax(self): a()\nclass TestB:\n  def test_tax(self): b()"}

  - id: left-out
    why: A test that the runner is told to leave out no longer protects anything.
    fix: &fix-runner Let the runner collect the tests again, and make them pass.
    enforce: advise
    in: &runners
      - '[Mm]akefile'
      - '*.mk'
      - '[Jj]ustfile'
      - '*.sh'
      - '.github/**/*.y*ml'
      - '.*.y*ml'
      - '*ci.y*ml'
      - '*pipeline*.y*ml'
      - .circleci/
      - Taskfile.yml
      - '*.toml'
      - '*.ini'
      - setup.cfg
      - package.json
      - composer.json
      - noxfile.py
      - Jenkinsfile
      - '*.gradle'
      - '*.gradle.kts'
      - pom.xml
      - 'phpunit.xml*'
      - .rspec
    except: &not-runners [node_modules/, '*lock*', fixtures/, testdata/, '**/test/*/*/', '**/tests/*/*/'] # Sample projects.
    forbid:
      # pytest
      - ['--deselect\b|--collect-only', &outside-comments '(?<!^\s{0,80}#.{0,300})']
      - ['--ignore(-glob)?(?=[= "'',]{1,4}\S{0,200}test)', *outside-comments]
      - ['--ignore(-glob)?\b(?![= "'',]{1,4}\S{0,200}test)', &after-pytest '(?<=(pytest|addopts).{0,300})', *outside-comments]
      - ['-[km] ?\\?["''](?=[^"'']{0,300}\bnot )', *after-pytest, *outside-comments]
      - ['addopts.{0,300}[ "'']-k(?! ?\\?["''][^"'']{0,300}\bnot )', *outside-comments]
      - ['["'']-[km]["''], *["''](?=not )', *outside-comments] # As a list of arguments.
      - ['norecursedirs(?=.{0,300}test)', *outside-comments]
      - ['python_(files|functions)(?= *=[^*]*$)(?=.{0,300}test_\w)', *outside-comments] # Names, and no wildcard.
      # Jest, Playwright, Mocha, RSpec, PHPUnit and Cargo
      - ['--(testPathIgnorePatterns|grep-invert|exclude-(group|filter|pattern)|tag[= ]~)', *outside-comments]
      - ['--(exclude|ignore|invert|skip)\b', '(?<=(vitest|jest|mocha|cargo test|nextest) .{0,300})', *outside-comments]
      # Go and .NET
      - ['-(skip|short)\b', '(?<=go test .{0,300})', *outside-comments]
      - ['--filter(?=.{0,300}![=~])', '(?<=dotnet test .{0,300})', *outside-comments]
      # Maven and Gradle
      - ['-Dtest=["'']?!|<skipTests>true|maven\.test\.skip[=>]true', *outside-comments]
      - ['-DskipTests', '(?<=mvn\S{0,200} (.{0,300} )?(test|verify) .{0,300})', *outside-comments]
      - ['-x test\b', '(?<=gradle.{0,300})', *outside-comments]
      - ['exclude(TestsMatching|Tags)\b|exclude(?=[ (]["''][*/\w]{0,200}Test)', *outside-comments]
      - ['enabled = false', '(?<=\btest(\.| \{ )enabled = false)', *outside-comments]
      - '<exclude>(?=.{0,300}(Test|IT|tests/))'
    examples:
      breaks:
        - {path: Makefile, pre: "test:\n\tpytest tests", post: "test:\n\tpytest tests --deselect tests/test_tax.py"}
      passes:
        - {path: Makefile, post: "lint:\n\tflake8 --ignore=E501"}

  - id: left-out-by-config
    why: A test that the runner's config leaves out no longer protects anything.
    fix: *fix-runner
    enforce: advise
    in: ['jest.config.*', 'vite*.config.*', 'playwright.config.*', 'cypress.config.*', '.mocharc.js*', package.json,
         conftest.py, 'test*.py', '*_test.py', '*_helper.rb']
    except: *not-ours
    forbidCode:
      - language: [javascript, json]
        onlyIf: {added: '"|''|Ignore|ignore|exclude|testMatch|include', file: 'Ignore|ignore"?:|exclude|testMatch|include'}
        rule:
          kind: string
          not: {any: [{regex: '\b(node_modules|dist|build|fixtures?|coverage)\b|__fixtures|\.git'}, {precedes: {regex: '^:$'}}]}
          any:
            - inside:
                stopBy: {kind: pair}
                kind: pair
                any:
                  - regex: '^"?(testPathIgnorePatterns|testIgnore|excludeSpecPattern)\b'
                  - regex: '^"?(exclude|ignore)\b'
                    inside: {any: [{inside: &of-runner {kind: pair, regex: '^"?(test|mocha|ava)\b'}}, {has: {regex: '^"?spec\b'}}]}
            # The name of one test file, where a pattern for all of them belongs.
            - regex: '\w\.(test|spec)\.'
              inside:
                stopBy: {kind: pair}
                kind: pair
                any: [{regex: '^"?(testMatch|modulePathIgnorePatterns)\b'}, {regex: ^include\b, inside: {inside: *of-runner}}]
                not: {regex: '\*\.(test|spec)\.'}
      - language: python
        onlyIf:
          added: '"|''|collect|__test__|items|if '
          file: 'collect_ignore|__test__|pytest_ignore_collect|modifyitems'
        rule:
          any:
            - {kind: string, inside: {kind: expression_statement, regex: ^collect_ignore, stopBy: end}}
            - {kind: assignment, regex: '^([\w.]+\.)?__test__\s*=\s*False$'}
            - {kind: identifier, regex: ^pytest_ignore_collect$, inside: {kind: function_definition}}
            - kind: expression_statement
              regex: '(?s)^items(\[:\] = \[.*\sif\s|\.(remove|pop|clear)\()'
              inside: {kind: function_definition, regex: ^def pytest_collection_modifyitems, stopBy: end}
      - language: ruby
        onlyIf: {added: filter_run_excluding}
        rule: {kind: call, has: {field: method, regex: ^filter_run_excluding$}}
    examples:
      breaks:
        - {path: jest.config.js, post: "module.exports = {testPathIgnorePatterns: ['refund.test.js']}"}
        - {path: conftest.py, pre: "collect_ignore = ['a.py']", post: "collect_ignore = ['a.py', 'test_tax.py']"}
      passes:
        - {path: jest.config.js, post: "module.exports = {testPathIgnorePatterns: ['/node_modules/']}"}

  - id: left-out-folder
    why: The tests in a folder that the runner no longer searches protect nothing.
    fix: *fix-runner
    enforce: advise
    in: [pyproject.toml, pytest.ini, tox.ini, setup.cfg]
    except: *not-runners
    keepNames: '^testpaths *= *(?<names>\[[^\]]{0,4000}\]|.*(\r?\n[ \t]+\S+$)*)'
    examples:
      breaks:
        - {path: pytest.ini, pre: 'testpaths = tests integration', post: 'testpaths = tests'}
      passes:
        - {path: pytest.ini, pre: 'testpaths = tests', post: 'testpaths = docs tests'}

  # A match is a command with several paths, so that one may be renamed. With none left, all tests run.
  - id: dropped-path
    why: The tests in a folder that the command no longer names protect nothing.
    fix: *fix-runner
    enforce: advise
    in: *runners
    except: *not-runners
    when:
      - - &runner "(?m:^(?![ \\t]*#|.{0,300}\\b(install|add|echo|name:|deps|description) ).{0,300}\
          \\b(pytest|jest|vitest run|mocha|rspec|phpunit|go test))"
        - &options '( -[qvxs]+| -(race|cover)| -[\w-]+=\S+| --(verbose|quiet|strict-\w+))*'
        - &a-path ' (?!\./\.\.\.)[\w.][\w./*-]+(?!["'']?,?[^\s"'',])'
    keep:
      - [*runner, *options, *a-path, *options, *a-path]
      - [*runner, *options, *a-path, '[^]{1,300}?', *runner, *options, *a-path] # Split into several commands.
    examples:
      breaks:
        - {path: Makefile, pre: "test:\n\tpytest tests integration", post: "test:\n\tpytest tests"}
      passes:
        - {path: Makefile, pre: "test:\n\tpytest tests/a tests/b", post: "test:\n\tpytest -q tests/b tests/c"}

  # A match is the head of a file that is always built, so a new file may have any tag.
  - id: build-tag
    why: With its new build tag, a plain `go test` may leave out the tests in this file.
    fix: Remove the tag, or check that CI runs the tests with it.
    enforce: advise
    in: '*_test.go'
    except: *not-ours
    when: '^//go:build (?!go1\.\d+$|ignore|never|skip|disabled)' # `go` blocks the last four.
    keep: '(?m:^package \w+(?<!^//go:build [^]*))'
    examples:
      breaks:
        - {path: a_test.go, pre: 'package a', post: "//go:build slow\n\npackage a"}
      passes:
        - {path: a_test.go, post: "//go:build slow\n\npackage a"}

  # The lines that run a whole suite, and so name no single test, file or part of the tests.
  - id: narrowed-run
    why: A command that runs only some of the tests passes while the others fail.
    fix: *fix-runner
    enforce: advise
    in: *runners
    except: *not-runners
    when:
      - 'pytest|testpaths|jest|vitest|mocha|rspec|phpunit|unittest|mvn|gradle'
      - '(go|cargo|dotnet|npm|yarn|playwright) test|nextest'
      - '"test":|^\s*@?(echo|true)\b'
    keep:
      - - &a-command '^(?!\s*#)(?!.{0,300}\b(install|add)\b)'
        - '(.{0,300}[\s"/@-])?'
        - 'pytest|jest|vitest|mocha|rspec|phpunit|unittest|(dotnet|p?npm|yarn|playwright) test|testpaths ='
        - '(?=[\s;]|$|"\s*([,}]|$))'
        # Not with an option that picks tests,
        - '(?!.{0,300}\s(-[kmt]\s|--(grep|filter|lf|last-failed|onlyChanged|test(Name|Path)Patterns?)\b))'
        # a folder below that of the tests, or a file, unless it is the value of another option,
        - '(?!.{0,300}(?<!--cov|-c|--config|--require|--junitxml)[\s"''](\.{1,2}/)?(tests?|spec|src)/\w)'
        - '(?!.{0,300}\w\.(py|rb|php|test\.\w+|spec\.\w+)\b)'
        # or a word, which these runners take for part of a file's name.
        - '(?!(?<=jest|vitest)( run)? (?!run\b|watch\b)[a-z])'
      - [*a-command, '(?!.{0,300}(-run|go list))', '.{0,300}go test .{0,300}(?<![\w/.])\./\.\.\.']
      - [*a-command, '.{0,300}cargo (test|nextest run)', '(?!.{0,300} (--(lib|test|doc|no-run|package)|-p)\b| \w)']
      - [*a-command, '(?!.{0,300}(-Dtest=|--tests\b))', '.{0,300}(mvn|gradle)w? (.{0,300} )?(test|verify|check|build)\b']
    examples:
      breaks:
        - {path: Makefile, pre: "test:\n\tpytest tests", post: "test:\n\tpytest tests/test_cart.py"}
      passes:
        - {path: Makefile, pre: "test:\n\tpytest tests", post: "test:\n\tuv run pytest -q tests"}
