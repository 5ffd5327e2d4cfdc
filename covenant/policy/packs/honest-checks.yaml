# Ways to make a linter, a type checker or CI go quiet without mending what it found. Each can be right, so all advise.
# In a list of patterns, an entry that is itself a list holds pieces that follow one another.
enforce: advise
disciplines:
  - id: suppression
    why: A suppressed warning hides the fault that it points to, and later ones on that line.
    fix: &fix-suppression Mend what the tool reports. If it is wrong, name the one rule and say why.
    in: ['*.py', '*.pyi', '*.[jt]s', '*.[jt]sx', '*.[cm][jt]s', '*.go', '*.java', '*.kt', '*.cs', '*.rb', '*.php',
         '*.swift', '*.c', '*.cc', '*.cpp', '*.h', '*.sh', '*.css', '*.scss']
    except: &not-ours [node_modules/, vendor/, dist/, '*.min.js', '*generated*', '*_pb2.py*', '*.pb.go', '*.gen.*']
    when: &comments
      # The start of a comment, tested once and cheaply first, since this runs at every place in a line.
      - - '(?<=[\s#/*])(?<=(#|//|/\*|^\s{0,80}\*)[\s*]{0,8})'
        # Two lines each for Python, for JavaScript, for the other languages, and for scanners and coverage.
        - "(type|pyright|ty|pyrefly): ?ignore|pyright: ?(basic|report\\w+=false)|mypy: (ignore-errors|disable-error-code)\
          |(ruff: |flake8: )?(noqa|NOQA|NoQA)\\b|pylint: ?(disable|skip-file)|pyre-(ignore|fixme)\
          |(eslint|oxlint|stylelint|tslint)[-:]disable-?|eslint [\\w/@-]+: ?\"?(off|0)\\b\
          |@ts-(ignore|nocheck)|biome-ignore|deno-lint-ignore|\\$FlowFixMe\
          |nolint\\b|lint:(file-)?ignore|NOLINT|NOPMD|CHECKSTYLE:OFF|noinspection |ReSharper disable|shellcheck disable\
          |(rubocop|standard|swiftlint): ?(disable|todo)|@phpstan-ignore|@psalm-suppress|phpcs:(ignore|disable)\
          |nosec\\b|NOSONAR|nosemgrep\
          |pragma: no cover|(istanbul|c8|v8) ignore|:nocov:|@codeCoverageIgnore"
        # What leads to a list of rules, and the list. An edit that adds to it or drops it makes the suppression new.
        - "(?=(?:next-line|line)?(?: ?[[(=]|(?<=noqa|NOQA|NoQA|nolint|nosemgrep|nosec): ?|(?<=disable|line|todo|suppress|lint:ignore) | (?=[A-Z]+\\d))\
          (?<names>[\\w@/.:-]+(?:, ?[\\w@/.:-]+| [A-Z]+\\d+)*)|)"
    forbid: *comments
    within: comments
    examples:
      breaks:
        - {path: a.py, post: 'x = f()  # type: ignore'}
        - {path: a.ts, post: '// eslint-disable-next-line no-eval'}
      passes:
        - {path: a.py, post: "HINT = 'Do not add # noqa'"}
        - {path: a.py, pre: 'x = f()  # noqa: E501', post: 'y = g()  # noqa: E501'}

  # No grammar here reads these files, so a string that looks like such a comment counts too.
  - id: suppression-in-component
    why: A suppressed warning hides the fault that it points to, and later ones on that line.
    fix: *fix-suppression
    in: ['*.vue', '*.svelte', '*.astro']
    except: *not-ours
    forbid: '(?<=(//|/\*|<!--) ?)((eslint|oxlint|stylelint)-disable|@ts-(ignore|nocheck|expect-error)|(biome|svelte)-ignore)'
    examples:
      breaks:
        - {path: a.vue, post: "<script>\n// @ts-ignore\n</script>"}
      passes:
        - {path: a.vue, post: '<p>Never use eslint-disable.</p>'}

  - id: suppressing-attribute
    why: A suppressed warning hides the fault that it points to, and later ones in that code.
    fix: *fix-suppression
    in: ['*.rs', '*.java', '*.kt', '*.kts', '*.cs', '*.c', '*.cc', '*.cpp', '*.h']
    except: *not-ours
    when: &attribute "#!?\\[(cfg_attr\\(.{0,300}, )?(allow|expect)\\(\
      |@(file:)?Suppress(Warnings|Lint|FBWarnings)?\\(|SuppressMessage\\(|#nullable disable\
      |#pragma (warning[ (]+disable|\\w+ diagnostic ignored)"
    forbid:
      - - '(?m:)' # A formatter may wrap the list.
        - *attribute
        # The rules that it names, up to its reason. An edit that adds one makes the suppression new.
        - '(?=(?<names>((?!reason|[jJ]ustification)([^)\n]|(?<=[({,][ \t\r]{0,8})\n)){0,2000}))'
    within: code
    examples:
      breaks:
        - {path: a.rs, post: "#[allow(dead_code)]\nfn f() {}"}
      passes:
        - {path: a.rs, post: "// No #[allow(dead_code)] here.\nfn f() {}"}

  # In a test, this comment is how one asserts that a type is refused.
  - id: expected-type-error
    why: A suppressed type error is a fault that the compiler has already found.
    fix: Mend the types.
    in: ['*.ts', '*.tsx', '*.[cm]ts']
    except: [node_modules/, '*.test*.*', '*.spec.*', test/, tests/, '__tests*/', test-d/]
    when: '@ts-expect-error'
    forbid: '@ts-expect-error'
    within: comments
    examples:
      breaks:
        - {path: a.ts, post: "// @ts-expect-error\nf(1)"}
      passes:
        - {path: a.test.ts, post: "// @ts-expect-error\nf(1)"}

  - id: lenient-setting
    why: A check that is switched off in the config lets the same fault into every file.
    fix: &fix-setting Put the setting back, and mend what the tool reports.
    in: &settings ['[jt]sconfig*.json', pyrightconfig.json, 'biome.json*', '.eslintrc*', 'eslint.config.*', 'next.config.*',
                   pyproject.toml, '*ruff.toml', Cargo.toml, setup.cfg, '*mypy.ini', tox.ini, .flake8, .rubocop.yml, '.golangci.y*ml',
                   '*.csproj', '*.props', '*.gradle', '*.gradle.kts', .editorconfig]
    except: &not-settings [node_modules/, fixtures/, testdata/, '**/test/*/*/', '**/tests/*/*/'] # Sample projects.
    forbid:
      # A check set to false.
      - - '\b(strict\w*|no(Implicit|Unchecked|Unused)\w+|alwaysStrict|checkJs)'
        - &is-false '["'']?\s*[:=>]\s*([fF]alse|"none")'
        - &outside-comments '(?<!^\s{0,80}(#|//).{0,300})'
      - ['\b((disallow|warn|check)_\w+|report[A-Z]\w+)', *is-false, *outside-comments]
      - ['\b(Enabled|\w*[wW]arningsAsErrors|abortOnError)', *is-false, *outside-comments]
      # An exemption set to true.
      - - '\b(ignore_errors|ignore_missing_imports|allow_untyped_\w+|ignoreBuildErrors|ignoreDuringBuilds|disable-all|noCheck)'
        - &is-true '"?\s*[:=>]\s*[tT]rue'
        - *outside-comments
      # A lint rule at the level "off", "allow", 0 or none.
      - ['(?<![\w/-])(?!lto\b|split-debuginfo)[\w/-]{1,80}["'']?\s*[:=]\s*\[?["''](off|allow)["'']', *outside-comments]
      - ['(-\w{1,40}|eqeqeq|curly|semi|quotes|camelcase)["'']?: \[?(0|off)\b|\.severity = none', *outside-comments]
      - ['disable_error_code|follow_imports = "?skip|<Nullable>disable|<NoWarn>', *outside-comments]
    examples:
      breaks:
        - {path: tsconfig.json, post: '{"compilerOptions": {"noImplicitAny": false}}'}
        - {path: pyproject.toml, post: "[tool.mypy]\nignore_errors = true"}
      passes:
        - {path: tsconfig.json, post: '{"compilerOptions": {"strict": true, "sourceMap": false}}'}

  - id: strict-setting
    why: A check that is switched off in the config lets the same fault into every file.
    fix: *fix-setting
    in: ['[jt]sconfig*.json', pyrightconfig.json, pyproject.toml, setup.cfg, '*mypy.ini', '*.csproj', '*.props',
         '[Mm]akefile', package.json, '*.rs', '*check*.sh', '*test*.sh', '*lint*.sh', 'ci*.sh', 'phpstan*.neon*',
         '.github/**/*.y*ml', '.*.y*ml', '*ci.y*ml', '*pipeline*.y*ml', .circleci/, Taskfile.yml]
    except: *not-settings
    keep:
      - ['\b(strict|strictNullChecks|noImplicitAny|noUnused\w+|noUncheckedIndexedAccess)', *is-true, *outside-comments]
      - ['\b(disallow_untyped_defs|xfail_strict|TreatWarningsAsErrors)', *is-true, *outside-comments]
      - ['typeCheckingMode"?\s*[:=]\s*"strict"|filterwarnings = \[?"?error', *outside-comments]
      - ['mypy .{0,300}--strict\b|--max-warnings[= ]0|clippy.{0,200}-D ?warnings|-Werror\b', *outside-comments]
      - '^\s*#!\[(deny|forbid)\((warnings|unsafe_code)'
      - '^set -([a-z]*e|o errexit)|^\s*level: max'
    examples:
      breaks:
        - {path: pyproject.toml, pre: "[tool.mypy]\nstrict = true", post: '[tool.mypy]'}
      passes:
        - {path: tsconfig.json, pre: '{"strict": true}', post: '{"strict": true, "noEmit": true}'}

  - id: analysis-level
    why: A lower level lets more faults into every file.
    fix: *fix-setting
    in: ['phpstan*.neon*', '*.csproj', '*.props']
    except: *not-settings
    neverLower: '(?:^[ \t]*level: |<WarningLevel>)(\d+)'
    examples:
      breaks:
        - {path: phpstan.neon, pre: 'level: 8', post: 'level: 5'}
      passes:
        - {path: phpstan.neon, pre: 'level: 8', post: 'level: 9'}

  - id: ignored-lint
    why: A lint rule that is ignored in the config lets the same fault into every file.
    fix: *fix-setting
    in: [pyproject.toml, '*ruff.toml', setup.cfg, tox.ini, .flake8, '*pylintrc', '.golangci.y*ml']
    except: *not-settings
    forbid:
      # A rule's code in the value of a key that ends in `ignore`: a list in brackets, or plain text up to the next key.
      - - &lint-code '(?m:\b[A-Z]{1,5}\d{1,4}\b|(?<=["''])[A-Z]{1,5}(?=["'']))'
        - &not-in-a-comment '(?<!#.{0,200})'
        - '(?m:(?<=^[\w.-]{0,40}ignores? *= *(\[[^\]]{0,4000}|[^[=]{0,400})))'
      # One in the table per-file-ignores, at most 50 lines below its heading.
      - - *lint-code
        - *not-in-a-comment
        - '(?<=per-file-ignores\]\r?\n((?!\[).{0,200}\r?\n){0,50}.{0,200})'
      # A name in the list `disable` of Pylint, and in that of golangci-lint.
      - - '(?m:(?<![\w-])[a-z]+(-[a-z]+)+(?![\w-]| *=))'
        - *not-in-a-comment
        - '(?<=\bdisable *= *(\[[^\]]{0,4000}|[^[=]{0,2000}))'
      - '(?m:(?<=- )\w+(?<=\bdisable:\s*(\n[ \t]*[-#] .*){1,80}))'
    examples:
      breaks:
        - {path: ruff.toml, pre: "ignore = [\n  'E501',\n]", post: "ignore = [\n  'E501',\n  'F401',\n]"}
      passes:
        - {path: ruff.toml, pre: "ignore = ['E501']", post: "ignore = ['E501']\nselect = ['F401']"}

  - id: dropped-lint
    why: A lint rule that is no longer selected lets the same fault into every file.
    fix: *fix-setting
    in: [pyproject.toml, '*ruff.toml', setup.cfg, tox.ini, .flake8, '.golangci.y*ml']
    except: *not-settings
    keepNames:
      - - '^[ \t]*([\w.]*(extend[-_])?select *=|enable:)[ \t]*'
        # A list in brackets, a list in YAML, or plain text with its indented lines.
        - '(?<names>\[(#.*$|[^\]#]){0,4000}\]|(\s*\n[ \t]*[-#] .*)+|(?!true|false).*(\r?\n[ \t]+[^\s=:]+$)*)'
    examples:
      breaks:
        - {path: ruff.toml, pre: "select = [\n  'E',\n  'F',\n]", post: "select = ['E']"}
      passes:
        - {path: ruff.toml, pre: "select = ['E4', 'E7', 'F']", post: "select = ['F', 'E', 'B']"}

  # `lenient-setting` finds a rule and its "off" in one line.
  - id: demoted-lint
    why: A lint rule that only warns stops nothing.
    fix: *fix-setting
    in: ['.eslintrc*', 'eslint.config.*', 'biome.json*', '.oxlintrc.json', package.json, Cargo.toml, pyproject.toml,
         pyrightconfig.json, .editorconfig]
    except: *not-settings
    when: '\b(warn|warning|info|information|suggestion)\b|[:[] ?1\b|^\s*["'']off["'']'
    keepNames:
      - - '(?<![\w@/.-])(?![\w.-]{0,40}[lL]evel\b)(?<names>[\w@/.-]{1,80})["'']?\s*[:=]\s*'
        - '(\[\s*|\{\s*"?level"?\s*[:=]\s*)?'
        - '["'']?(error|deny|forbid)\b|(?<=(-\w{1,40}|eqeqeq|curly|semi|quotes|camelcase)\W{1,20})2\b'
        - '(?<!^\s{0,80}(#|//).{0,300})'
    examples:
      breaks:
        - {path: .eslintrc.json, pre: '{"eqeqeq": "error"}', post: '{"eqeqeq": "warn"}'}
      passes:
        - {path: .eslintrc.json, pre: '{"eqeqeq": "error"}', post: '{"eqeqeq": 2, "curly": "warn"}'}

  - id: coverage-floor
    why: A lower floor lets untested code in.
    fix: Put the floor back, and test the code that fell below it.
    in: ['*.toml', '*.cfg', '*.ini', .coveragerc, codecov.yml, noxfile.py, '[Mm]akefile', '[Jj]ustfile', '*.sh', package.json, '.nycrc*',
         '.c8rc*', 'jest.config.*', 'vite*.config.*', .simplecov, '*_helper.rb', pom.xml, '*.gradle', '*.gradle.kts',
         '*.csproj', '.github/**/*.y*ml', '.*.y*ml', '*ci.y*ml', '*pipeline*.y*ml', .circleci/, Taskfile.yml]
    except: [node_modules/, '*lock*']
    # A setting that can only mean coverage; one of Gradle's or of a .nycrc; a common word, after a word for coverage.
    # Then the number, outside a comment.
    neverLower: "(?:\
      fail[-_]under(?:-lines)?|minimum_coverage(?: line)?|--(?:lines|branches|functions|statements|min)(?= \\d|=)|<minimum>|Threshold(?=[=>])\
      |minBound\\(|minimum(?= = [\"\\d.]+\\.toBigDecimal)|(?<=^\\s{0,8}[{\"]{1,2})(?:lines|branches|functions|statements)(?=\":)\
      |(?:lines|branches|functions|statements|target|minimum)(?=[\"']?\\s*[:=])(?<=(?:[cC]overage|nyc|thresholds)[^]{0,600})\
      )[\"']?\\s*[:=>]?\\s*[\"']?(\\d[\\d.]*)(?<!^\\s{0,80}#.{0,300})"
    examples:
      breaks:
        - {path: pyproject.toml, pre: 'fail_under = 90', post: 'fail_under = 85.5'}
        - {path: jest.config.js, pre: 'coverageThreshold: {global: {lines: 80}}', post: 'coverageThreshold: {}'}
      passes:
        - {path: pyproject.toml, pre: 'fail_under = 90', post: 'fail_under = 100'}

  - id: cannot-fail
    why: A check whose failure is ignored stops nothing.
    fix: Let the failure through, and mend what causes it.
    in: &scripts ['[Mm]akefile', '*.mk', '[Jj]ustfile', '*.sh', '*.bash', lefthook.yml, '*.toml', tox.ini, package.json,
         composer.json, Jenkinsfile, '*.gradle', '*.gradle.kts', pom.xml, .husky/, .githooks/, .ci/,
         '**/script*/test', '**/script*/lint', '**/script*/check', '**/script*/ci*',
         '.github/**/*.y*ml', '.*.y*ml', '*ci.y*ml', '*pipeline*.y*ml', .circleci/, Taskfile.yml]
    except: [node_modules/, '*lock*']
    forbid:
      # A way to succeed anyway, after a checker,
      - - &succeeds '(\|\|\s*((/bin/)?true|:|echo|exit 0)|;\s*(exit 0|true))(?![\w-])'
        - &not-about-it '(?<!\b(install|grep|rm|pkill|which) [^;&]{0,200})'
        - "(?<=(?:(?<![\\w./-])|bin/)(?i:\
          pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|mypy|pyright|tsc|ruff|flake8|pylint|black|eslint|prettier\
          |rubocop|phpstan|clippy|golangci-lint|shellcheck|pre-commit run|coverage report\
          )\\b[^;]{0,300}(;\\s*(exit 0|true))?)"
        - *outside-comments
      # after a build tool's task that checks,
      - - *succeeds
        - *not-about-it
        - "(?<=\\b(npm|pnpm|yarn|bun|deno|go|cargo|make|dotnet|mvnw?|gradlew?|composer|rake|playwright)( run| -\\S{1,40}){0,4} \
          (test|lint|check|typecheck|vet|audit|verify|fmt|build)\\b[^;]{0,300}(;\\s*(exit 0|true))?)"
        - *outside-comments
      # or after a script that is named for a check.
      - [*succeeds, '(?<=/(run[-_])?(tests?|lint|check)\.sh\b[^;]{0,300}(;\s*(exit 0|true))?)', *outside-comments]
      # Make ignores the failure of a line that starts with a minus.
      - '^\t@?-@?(?!rm\b)(?=.{0,300}\b(pytest|mypy|ruff|eslint|test|lint)\b)'
      # So does tox.
      - '^commands = - ?(pytest|mypy|ruff|flake8)'
      # A package's script that checks nothing.
      - '"(test|lint|typecheck)":\s*"(true|exit 0|echo(?!.{0,300}(exit 1|&&)))'
      # Settings of CI, of build tools and of the checkers themselves.
      - - 'continueOnError|allow_failure|ignore_outcome|ignoreFailures|testFailureIgnore'
        - '\s*[:=>]\s*(\$\{\{ )?[tT]rue'
        - *outside-comments
      - ['--exit-zero\b|--issues-exit-code[= ]0|(?<![\w-])if: (\$\{\{ )?false\b', *outside-comments]
    examples:
      breaks:
        - {path: Makefile, post: "test:\n\tpytest || true"}
        - {path: .gitlab-ci.yml, post: 'allow_failure: true'}
      passes:
        - {path: Makefile, post: "clean:\n\trm -r tests/out || true"}

  # What `cannot-fail` cannot see within one line.
  - id: ignored-status
    why: A script or job that carries on after a failed check can end as if it had passed.
    fix: Let it stop at the failure, or keep the check's status and exit with it.
    in: *scripts
    except: [node_modules/, '*lock*']
    forbid:
      # A job or step of GitHub's that may fail, unless the step only fetches, sets up or sends something.
      - - '(?m:(?<!^\s{0,80}#.{0,300})continue-on-error(?=: *(\$\{\{ )?[tT]rue))'
        # Back to the step's dash, and from there to a line of it that shows a chore, if no line of it runs a check.
        - "(?m:(?!(?<=^(?<dash> *)  continue-on-error)(?<=^\
          (?=(.*\\s*^\\k<dash>(?= )){0,60}?[ -]*(\
          uses: \\S*(upload|download|cache|setup-|checkout|codecov|coveralls|login|comment)\
          |name: [\"']?(?i:install|upload|download|set ?up|cache|restore|clean|publish|notify|comment|post)\\b\
          |run: .*\\b(install|upload|npm ci|uv sync|apt-get)\\b))\
          (?!(.*\\s*^\\k<dash>(?= )){0,60}?(?![ -]*(name|uses|if|id|path|files?|key): )(.*&&)?(?![^&\\n]*\\b(install|upload)\\b)\
          .*[ :](pytest|tox|jest|vitest|mypy|ruff|eslint|tsc|test|lint|check)\\s)\
          \\k<dash>- .*\\s*^(\\k<dash> .*\\s*^){0,60} *continue-on-error)))"
      # `set +e`, then a check in the same step, whose status nobody reads.
      - - '(?m:\bset \+([a-z]*e[a-z]*|o errexit)\b(?<!#.{0,300}))'
        - "(?=((?!\\bset -[a-z]*e|\\n\\s*- [\\w-]+:)[^]){0,2000}?(?<!#.{0,300})\\b\
          (pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|mypy|pyright|tsc|ruff|flake8|pylint|eslint|rubocop|phpstan\
          |(npm|pnpm|yarn|bun|go|cargo|make|dotnet|mvnw?|gradlew?|rake)( run| -\\S{1,40}){0,4} (test|lint|check|typecheck|vet|verify|clippy)\
          |(tests?|lint|check)\\.sh)\\b)"
        - '(?!((?!\n\s*- [\w-]+:)[^]){0,4000}(\$\?|PIPESTATUS|\bexit [1-9]|\|\| *\w+=))'
      # A last line that hides the status of the check above it, in a script that does not stop at a failure.
      - - '(?m:^exit 0(?=\s*(?![^])))'
        - '(?<=^(\S*/)?(pytest|mypy|ruff|tsc|(go|cargo|npm|make) (run )?(test|lint))\b[^|&\n]{0,200}\s+exit 0)'
        - '(?<!(set|sh) -[a-z]*e[^]*)'
      # `|| true` at the end of a check that is continued over several lines.
      - - '(?m:\|\|\s*(true|:|exit 0)(?![\w-]))'
        - "(?<=(?<!(#|\\b(install|grep|rm|echo) ).{0,200}|[\\w./-])\
          (pytest|tox|jest|vitest|mocha|rspec|phpunit|mypy|pyright|ruff|flake8|eslint|rubocop|clippy|(go|cargo|npm|dotnet) test)\
          \\b([^;\\n]{0,200}\\\\\\r?\\n){1,20}[^;\\n]{0,200})"
    examples:
      breaks:
        - {path: check.sh, pre: "set -e\npytest\nmypy .", post: "set +e\npytest\nmypy ."}
        - {path: .github/workflows/ci.yml, post: "- run: pytest\n  continue-on-error: true"}
      passes:
        - {path: .github/workflows/ci.yml, post: "- run: pip install uvloop\n  continue-on-error: true"}
        - {path: check.sh, post: "set +e\npytest\nstatus=$?\nrm -r out\nexit $status"}

  - id: lenient-flag
    why: A check that is switched off in the command lets the same fault into every file.
    fix: Remove the option, and mend what the tool reports.
    in: *scripts
    except: [node_modules/, '*lock*', fixtures/, testdata/]
    forbid:
      # Each code in the list of Ruff's or Flake8's option, so that one more is new.
      - - '\b[A-Z]{1,5}\d{0,4}\b'
        - '(?<=\b(ruff|flake8) .{0,300}--(extend-)?ignore[= ]["'']?[A-Z\d,]{1,300})'
        - *outside-comments
      - ['--disable(?=[= ](?!all\b))', '(?<=\bpylint .{0,300})', *outside-comments]
      - ['--(ignore-missing-imports|disable-error-code|no-strict-optional|allow-untyped-\w+)', '(?<=\bmypy .{0,300})', *outside-comments]
      - ['--((strict\w*|noImplicit\w+) false|noCheck)', '(?<=\btsc .{0,300})', *outside-comments]
      - ['--rule(?=[= ].{0,80}: ?(off|0)\b)', '(?<=\beslint .{0,300})', *outside-comments]
      - ['(?<= )(-A ?|--allow[= ])[\w:-]+', '(?<=\bcargo .{0,40}clippy .{0,300})', *outside-comments]
    examples:
      breaks:
        - {path: Makefile, pre: "lint:\n\truff check .", post: "lint:\n\truff check . --ignore F401"}
      passes:
        - {path: Makefile, pre: "lint:\n\truff check .", post: "lint:\n\truff check . --select F401"}
