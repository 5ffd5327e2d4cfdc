"""Development tools, one row each, and the general rules for a program that has no row.

A row is a kind and an option spec, under the program's name or its name and subcommand. An option that is first
named EDIT makes the tool edit its operands, and one named CHECK stops it from writing those or its outputs. One named
MORE makes it write files that are not known.
"""

import re
from itertools import pairwise

from covenant.shell.disk import FILE
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.registry import PROGRAMS
from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN

READS = "reads"  # Writes nothing.
RUNS = "runs"  # Leaves its operands alone, but keeps caches or runs code of the project.
FORMATS = "formats"  # As RUNS, and edits its operands.
SECOND = "second"  # Reads its first operand and writes the second.
TRANSFERS = "transfers"  # Copies to its last operand, which is somewhere else if it holds a colon.
REMOTE = "remote"  # As RUNS, and its operands mean files somewhere else.
MIGRATES = "migrates"  # As RUNS when it is told to apply or show migrations; otherwise it may write some.

_REPORTS = """o|output|output-file|outputFile|out|outfile|outFile|out-file|out-dir|outdir|outDir|output-dir>
    report|report-path|report-file|reporter-outfile|junitxml|junit-xml|log-file|-coverprofile>"""
_ROWS = {
    "pdks, polydeukes": (READS, ""),
    "yq, tomlq, xq": (READS, "EDIT|i|inplace|in-place MORE|s|split-exp from-file= o|output-format= p= I|indent= arg="),
    "shfmt, gofmt, goimports, gofumpt": (
        READS,
        "EDIT|w|write i|indent= r= -ln= -local= -ci -bn -sr -kp -fn -mn -extra",
    ),
    "clang-format, autopep8, yapf, autoflake, docformatter": (READS, "EDIT|i|in-place style="),
    "dos2unix, unix2dos, mac2unix, recode, strip, sd": (FORMATS, "CHECK|info|preview|p|i"),
    "nano, pico, emacs, micro, sudoedit": (FORMATS, ""),
    "xxd": (SECOND, "c|-cols= g= l|-len= s|-seek= o= n= -ps"),
    "json.tool": (SECOND, "indent="),
    "black, isort, rustfmt, mdformat, yamlfmt, stylua, pyupgrade, ruff format, cargo fmt, taplo fmt, deno fmt": (
        FORMATS,
        "CHECK|check|check-only|diff|-lint|-dry config= l|line-length= exclude= extend-exclude= profile=",
    ),
    "terraform fmt, tofu fmt": (FORMATS, "CHECK|-check|-diff -recursive -write -list"),
    "sqlfluff fix, sqlfluff format": (FORMATS, "d|dialect= config="),
    "prettier, biome, codespell, typos": (RUNS, "EDIT|w|write|write-changes|apply|fix config= ignore-path="),
    "ruff, eslint, stylelint, markdownlint, markdownlint-cli2, oxlint, standard, golangci-lint, ansible-lint": (
        RUNS,
        f"EDIT|fix|fix-only|add-noqa c|config= ignore-path= ignore-pattern= exclude= {_REPORTS}",
    ),
    "rubocop": (RUNS, f"EDIT|a|A|autocorrect|auto-correct|autocorrect-all c|config= {_REPORTS}"),
    "pytest, py.test": (RUNS, "junitxml|junit-xml|log-file|basetemp|html> k= m= o= c= p="),
    # Test runners.
    """unittest, doctest, tox, nox, nose2, behave, robot, jest, vitest, mocha, ava, tap, karma, jasmine, cypress,
    phpunit, pest, rspec, cucumber, bats, prove, pg_prove, busted, ctest, ginkgo, gotestsum, go test, cargo test,
    cargo nextest, npm t, pnpm t, act""": (RUNS, _REPORTS),
    # Type checkers, linters and auditors.
    """py_compile, compileall, mypy, mypyc, pyright, basedpyright, ty, pyre, pyrefly, pytype, tsc, tsgo, vue-tsc, flow,
    phpstan, psalm, srb tc, mix dialyzer, mix credo, go vet, cargo check, pylint, flake8, pyflakes, pycodestyle,
    vulture, radon, deptry, knip, madge, bandit, semgrep, trufflehog, zizmor, checkov, tflint, tfsec, trivy, safety,
    snyk, grype, syft, gosec, brakeman, retire, ggshield, conftest, kubeconform, kubeval, squawk, sqlfluff, vale,
    cspell, lychee, check-jsonschema, ajv, jsonlint, js-yaml, yaml-lint, action-validator, pre-commit validate-config,
    dotenv-linter check""": (RUNS, f"EDIT|fix|autofix|write {_REPORTS}"),
    "gitleaks": (RUNS, "r|report-path>"),
    # Servers, deployment and the desktop.
    """http.server, uvicorn, gunicorn, flask run, terraform validate, terraform plan, terraform show, tofu validate,
    tofu plan, kubectl apply, kubectl diff, kubectl create, helm lint, helm template, docker build, docker compose,
    docker-compose, ssh-add, ssh-copy-id, sftp, kill, pkill, open, code, xdg-open, pbcopy, xclip, gh,
    glab""": (RUNS, f"{_REPORTS} -out>"),
    "coverage run, coverage report": (RUNS, "data-file> o>"),
    """docker exec, docker logs, docker inspect, podman exec, podman logs, kubectl exec, kubectl logs, kubectl run,
    kubectl debug, oc exec, oc rsh, heroku run, adb shell, multipass exec, lxc exec, incus exec""": (REMOTE, ""),
    "docker cp, podman cp, kubectl cp, gsutil cp, aws s3": (TRANSFERS, "exclude= include= profile= region= acl= c= n="),
    "migrate, goose, dbmate, flyway, sql-migrate": (MIGRATES, ""),
    "psql": (RUNS, "o|output> L|log-file> f|file= c|command="),
    "mysql, mariadb": (RUNS, "tee> e|execute="),
    "pg_dump, mysqldump": (RUNS, "f|file|r|result-file>"),
    "openssl": (RUNS, "-out> -keyout> -in="),
    "gpg, age, pandoc, gcc, cc, g++, clang, rustc, go build": (RUNS, "o|output>"),
    "sops": (RUNS, "EDIT|i|in-place output>"),
    "ssh-keygen": (RUNS, "f> t= b= C= N= m= E= O= P= I= n= CHECK|y|l|e|i|B|L CHECK|F|Y= MORE|p|c|H|k MORE|R|s="),
}
_TOOLS = {name.strip(): row for names, row in _ROWS.items() for name in names.split(",")}
_TOOL_NAMES = {name.split()[0] for name in _TOOLS}
# Subcommands that the row of their program does not describe.
_OPAQUE = """pdks init, pdks verify, gh run download, gh release download, gh repo clone, docker compose cp,
    tox exec"""
_APPLYING = frozenset(("up", "down", "redo", "status", "version", "info", "validate", "migrate"))
_EXPRESSIONS = {"yq": 1, "tomlq": 1, "xq": 1, "recode": 1, "sd": 2}  # How many operands come before the files.

# A program or task that is named with one of these words only looks at its operands, unless it is also told to change.
_CHECKING = """test tests spec e2e check checks checker typecheck types lint linter vet clippy audit scan scanner
    analyze analyse validate validator verify"""
_CHECKING_ENDINGS = ("lint", "linter", "check", "checker", "audit", "scanner")
_CHANGING = """fix autofix write update upgrade format fmt apply gen generate init install new add create clean remove
    delete rm reset migrate record save baseline"""
_CHANGING_OPTION = re.compile(r"--?(auto-?)?(fix|write|update|upgrade|apply|correct|in-?place|delete|remove)\b.*")
_SWITCHED_OFF = ("=false", "=none", "=0")
_SUBJECTS = ("add", "new", "create", "delete", "remove", "install", "init")  # `test:add` tests what adds.
_RUN_WORDS = ("run", "run-script", "task")
# What follows `--` is for a script of the project.
_TASK_RUNNERS = "npm pnpm yarn bun deno cargo go dotnet make gmake just task rake composer mix gradle mvn"
_TEST_SCRIPT = re.compile(r"(run[-_]?)?tests?(\.\w+)?")
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z0-9_]*=")
_PROGRAM_NAME = re.compile(r"[A-Za-z_][\w+-]*(\.\d+)*")


def has_row(name: str) -> bool:
    return name in _TOOLS


def tool(call: Invocation, args: list[str] | None = None) -> None:
    """The model of every program that has no function of its own. `args` leaves out options that were understood."""
    name = "pdks" if call.name == "polydeukes" else call.name
    args = args or call.args
    words = [name, *(arg for arg in args[:6] if not arg.startswith("-"))]
    verbs = [verb for verb in _possible_verbs(args) if f"{name} {verb}" in _TOOLS]
    if any(" ".join(words).startswith(each.strip()) for each in _OPAQUE.split(",")):
        unknown_program(call, args)
    elif verbs:
        _follow_row(call, *_TOOLS[f"{name} {verbs[0]}"], verb=verbs[0])
    elif name in _TOOLS:
        if words[:2] == ["pdks", "sync"]:
            call.write("polydeukes.lock.yaml")
        _follow_row(call, *_TOOLS[name])
    elif "ssh" in words[1:3] and "--" not in args[: args.index("ssh")]:  # As in `gcloud compute ssh`.
        _follow_row(call, REMOTE, "")
    else:
        unknown_program(call, args, name=name)


def _possible_verbs(args: list[str]) -> list[str]:
    """The operands that can be the subcommand or task. One that follows an option may only be its value."""
    verbs: list[str] = []
    for previous, arg in pairwise(["", *args]):
        if arg == "--" and verbs:
            break
        if arg.startswith(("-", "+")):
            continue
        verbs.append(arg)
        if not previous.startswith("-") or "=" in previous:
            break
    return verbs


def project_script(call: Invocation, path: str, args: list[str], why: str = "") -> None:
    """Its name says little, since `check.py` may well mend what it finds. `run-tests.sh` is taken at its word."""
    runs_tests = _TEST_SCRIPT.fullmatch(basename(path))
    unknown_program(call, args, "test" if runs_tests else "", why)


def unknown_program(call: Invocation, args: list[str], name: str = "", why: str = "") -> None:
    """A program without a row. It may write the paths that it is given, unless its `name` or task says otherwise."""
    own_args, command = _split_at_command(call, args)
    if command and _is_known(command[0]):
        call.unknown(own_args + [arg for arg in command if _ASSIGNMENT.match(arg)], why)
        call.run(command)
    elif _only_checks(call, name, args):
        for output in Options(args, _REPORTS).outputs:
            call.write(output)
        call.unknown([], why)
        call.read_mentioned(args)
    else:
        call.unknown(args, why)
        if command:
            call.run(command)
    call.print(UNKNOWN)


def _split_at_command(call: Invocation, args: list[str]) -> tuple[list[str], list[str]]:
    """The program's own arguments, and the command that it may run after `--`."""
    if "--" not in args[:-1]:
        return args, []
    cut = args.index("--")
    sets_environment = any(arg.endswith("env") and "." not in arg for arg in args[:cut])  # As `with-env` does.
    if call.name in _TASK_RUNNERS.split() and not sets_environment:
        return args, []
    first = args[cut + 1]
    if _ASSIGNMENT.match(first):
        return args[:cut], ["env", *args[cut + 1 :]]
    is_program = _PROGRAM_NAME.fullmatch(first) or ("/bin/" in first and _is_known(first))
    if not is_program:
        return args, []
    return args[:cut], args[cut + 1 :]


def _is_known(program: str) -> bool:
    name = basename(program).rstrip("0123456789.")
    return name in PROGRAMS or name in _TOOL_NAMES or basename(program) in PROGRAMS


def _only_checks(call: Invocation, name: str, args: list[str]) -> bool:
    words = [arg for arg in args if arg not in _RUN_WORDS]
    possible = _possible_verbs(words)
    tasks = [word for word in possible if "/" not in word and "." not in word]  # A path says nothing of the program.
    operands = [word for word in words if not word.startswith(("-", "+"))]
    runs_tasks = call.name in _TASK_RUNNERS.split()
    following = operands[len(possible) :][:1]  # As in `audit fix`.
    if runs_tasks and "test" in tasks:  # There it selects tests by name.
        following = []
    title = re.findall("[a-z0-9]+", " ".join([name, *tasks]).lower())
    if any(task.startswith("test:") for task in tasks):
        title = [word for word in title if word not in _SUBJECTS]
    if any(_CHANGING_OPTION.fullmatch(arg) and not arg.endswith(_SWITCHED_OFF) for arg in args):
        return False
    if "--check" in args or "--dry-run" in args:
        return True
    if not any(word in _CHECKING.split() or word.endswith(_CHECKING_ENDINGS) for word in title):
        return False
    if any(word in _CHANGING.split() for word in title + following):
        return False
    return runs_tasks or not {"-w", "-i"}.intersection(args)


def _follow_row(call: Invocation, kind: str, spec: str, verb: str | None = None) -> None:
    options = Options(call.args, spec)
    if options.has("CHECK") and not options.has("MORE"):
        spec = spec.replace(">", "=")
    options = call.options(spec)
    operands = options.operands
    if verb in operands:
        operands = operands[operands.index(verb) + 1 :]
    call.state.status = MAYBE
    if kind not in (READS, SECOND) or options.has("MORE"):
        call.shell.note(f"what {call.name} writes is not known")
    if call.name in ("psql", "mysql", "mariadb"):
        call.shell.runs_as_code(call.stdin)
    if kind != REMOTE:
        call.read_mentioned([arg for arg in call.args if arg not in options.outputs])

    if kind == MIGRATES and _APPLYING.isdisjoint(operands):
        call.unknown()
    elif kind == TRANSFERS:
        _transfer(call, operands)
    elif kind == SECOND and len(operands) > 1:
        call.write_output(operands[1])
    elif options.has("EDIT") or (kind == FORMATS and not options.has("CHECK")):
        if not options.has("from-file"):
            operands = operands[_EXPRESSIONS.get(call.name, 0) :]
        _edit(call, operands)


def _transfer(call: Invocation, operands: list[str]) -> None:
    *sources, target = operands or ["."]
    if sources[:1] == ["mv"]:
        call.unknown()
    elif ":" not in target:
        inside = [f"{target}/{basename(source.rpartition(':')[2])}" for source in sources]
        call.unknown([target, *inside])


def _edit(call: Invocation, operands: list[str]) -> None:
    others = []
    for name in operands:
        if call.kind(name) == FILE:
            call.write(name)
        else:
            others.append(name)
    if others or not operands:
        call.unknown(others or ["."])
