"""Development tools, one row each. A program that has no row is given all its arguments as paths it may write.

A row is a kind and an option spec, under the program's name or its name and subcommand. An option that is first
named EDIT makes the tool edit its operands, and one named CHECK stops it from doing so. One named MORE makes it
write files that are not known.
"""

from covenant.shell.disk import FILE
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.state import MAYBE

READS = "reads"  # Writes nothing.
RUNS = "runs"  # Leaves its operands alone, but keeps caches or runs code of the project.
FORMATS = "formats"  # As RUNS, and edits its operands.
SECOND = "second"  # Reads its first operand and writes the second.
TRANSFERS = "transfers"  # Copies to its last operand, which is somewhere else if it holds a colon.
MIGRATES = "migrates"  # As RUNS when it is told to apply or show migrations; otherwise it may write some.

_REPORTS = "o|output|output-file|out|outfile|out-file|report|junitxml|junit-xml|log-file>"
_ROWS = {
    "pdks, polydeukes": (READS, ""),
    "yq, tomlq, xq": (READS, "EDIT|i|inplace|in-place MORE|s|split-exp from-file= o|output-format= p= I|indent= arg="),
    "shfmt, gofmt, goimports, gofumpt": (READS, "EDIT|w|write i|indent= r= -ln="),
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
    """unittest, doctest, py_compile, compileall, http.server, mypy, pyright, pylint, flake8, pyflakes, pycodestyle,
    bandit, semgrep, gitleaks, trufflehog, zizmor, checkov, tflint, tfsec, trivy, sqlfluff, check-jsonschema, ajv,
    jsonlint, js-yaml, yaml-lint, action-validator, act, jest, vitest, mocha, phpunit, rspec, tox, nox, go test, go vet,
    cargo test, cargo check, pre-commit validate-config, dotenv-linter check, uvicorn, gunicorn, flask run,
    terraform validate, terraform plan, terraform show, tofu validate, tofu plan, kubectl apply, kubectl diff,
    kubectl create, helm lint, helm template, docker build, docker compose, docker-compose, kill, pkill, open,
    code, xdg-open, pbcopy, xclip, gh, glab""": (RUNS, f"{_REPORTS} -out>"),
    "coverage run, coverage report, docker exec, docker logs, docker inspect, kubectl exec, kubectl logs": (
        RUNS,
        "data-file> o>",
    ),
    "docker cp, podman cp, kubectl cp, gsutil cp, aws s3": (TRANSFERS, "exclude= include= profile= region= acl= c= n="),
    "migrate, goose, dbmate, flyway, sql-migrate": (MIGRATES, ""),
    "psql": (RUNS, "o|output> L|log-file> f|file= c|command="),
    "mysql, mariadb": (RUNS, "tee> e|execute="),
    "pg_dump, mysqldump": (RUNS, "f|file|r|result-file>"),
    "openssl": (RUNS, "-out> -keyout> -in="),
    "gpg, age, pandoc, gcc, cc, g++, clang, rustc, go build": (RUNS, "o|output>"),
    "sops": (RUNS, "EDIT|i|in-place output>"),
    "ssh-keygen": (RUNS, "f> t= b= C= N="),
}
_TOOLS = {name.strip(): row for names, row in _ROWS.items() for name in names.split(",")}
_OPAQUE = ("pdks init", "pdks verify", "gh run download", "gh release download", "gh repo clone", "docker compose cp")
_APPLYING = frozenset(("up", "down", "redo", "status", "version", "info", "validate", "migrate"))
_EXPRESSIONS = {"yq": 1, "tomlq": 1, "xq": 1, "recode": 1, "sd": 2}  # How many operands come before the files.


def tool(call: Invocation) -> None:
    name = "pdks" if call.name == "polydeukes" else call.name
    words = [name, *(arg for arg in call.args[:6] if not arg.startswith("-"))]
    subcommand = " ".join(words[:2])
    row = _TOOLS.get(subcommand) or _TOOLS.get(name)
    if row is None or " ".join(words).startswith(_OPAQUE):
        call.unknown()
        return
    if subcommand == "pdks sync":
        call.write("polydeukes.lock.yaml")
    options = call.options(row[1])
    _apply(call, row[0], options, options.operands[subcommand in _TOOLS and subcommand != name :])


def _apply(call: Invocation, kind: str, options: Options, operands: list[str]) -> None:
    call.state.status = MAYBE
    if kind == MIGRATES and _APPLYING.isdisjoint(operands):
        call.unknown()
    if kind == TRANSFERS:
        _transfer(call, operands)
    if kind not in (READS, SECOND) or options.has("MORE"):
        call.shell.note(f"what {call.name} writes is not known")
    if call.name in ("psql", "mysql", "mariadb"):
        call.shell.runs_as_code(call.stdin)
    if kind == SECOND and operands[1:2] != ["-"]:
        call.write("".join(operands[1:2]))
    if options.has("EDIT") or (kind == FORMATS and not options.has("CHECK")):
        _edit(call, operands[_EXPRESSIONS.get(call.name, 0) * (not options.has("from-file")) :])


def _transfer(call: Invocation, operands: list[str]) -> None:
    *sources, target = operands or ["."]
    if sources[:1] == ["mv"]:
        call.unknown()
    elif ":" not in target:
        call.unknown([target, *(f"{target}/{basename(each.rpartition(':')[2])}" for each in sources)])


def _edit(call: Invocation, operands: list[str]) -> None:
    others = [name for name in operands if call.kind(name) != FILE]
    for name in operands:
        if call.kind(name) == FILE:
            call.write(name)
    if others or not operands:
        call.unknown(others or ["."])
