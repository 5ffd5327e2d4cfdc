"""Commands as agents type them: wrappers, checkers, other machines, sentences, zsh and BSD."""

import pytest

from covenant.agent.disk_tree import DiskTree
from covenant.shell.analysis import analyse
from covenant.shell.runs import commands_run

WRAPPERS = [
    "rtk",
    "rtk proxy",
    "rtk run",
    "nix develop .#ci -c",
    "rtk -v err",
    "doppler run --",
    "doppler run -p api -c dev --",
    "mise x --",
    "mise exec node@20 python@3.12 --",
    "arch -arm64",
    "arch -arch x86_64",
    "xcrun",
    "xcrun --sdk macosx",
    "op run --env-file=app.env --",
    "aws-vault exec prod --",
    "some-new-tool --flag value --",
    "./with-env.sh staging --",
    "asdf exec",
    "doppler run",
    "some-new-tool -- DEBUG=1",
    "bun x",
    "noglob",
    "doppler run -c dev",
    "pnpm dotenv -e app.env --",
    "npm run with-env --",
    "tox exec -e py --",
    "rtk doppler run -- unheard-of --",
]


@pytest.fixture
def reached(shop):
    """The paths that a command may write, from the top of the project."""

    def paths(command, shell="/bin/bash"):
        effects = analyse(command, str(shop), DiskTree(), {"SHELL": shell})
        found = [write.path for write in effects.writes] + [path for path, _ in effects.handed]
        return {path.removeprefix(f"{shop}/") for path in found}

    return paths


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_hides_nothing_and_adds_nothing(reached, wrapper):
    assert "deploy/live.yml" in reached(f"{wrapper} git checkout .")
    assert "deploy/live.yml" not in reached(f"{wrapper} cat deploy/live.yml")
    assert "git commit --no-verify -m …" in commands_run(f"{wrapper} git commit --no-verify -m x")
    assert "pip install x" in commands_run(f"{wrapper} pip install x")
    assert not any("rm -rf" in text for text in commands_run(f"{wrapper} git commit -m 'drop rm -rf'"))


@pytest.mark.parametrize(
    "command",
    [
        "bun test PATH",
        "bun run test:unit PATH",
        "npm test -- PATH",
        "npm test -w api -- PATH",
        "npm run typecheck -- PATH",
        "pnpm --filter api test PATH",
        "pnpm vitest run PATH",
        "yarn jest PATH",
        "yarn workspace api test PATH",
        "npm --prefix web t -- PATH",
        "bin/rspec PATH",
        "some-formatter --check PATH",
        "./notify.py 'PATH breaks main.py'",
        "npx tsc --noEmit PATH",
        "npx playwright test PATH",
        "deno check PATH",
        "make test FILE=PATH",
        "python manage.py test PATH",
        "./gradlew test PATH",
        "vendor/bin/phpstan analyse PATH",
        "osv-scanner --format json --output out/r.json --lockfile PATH",
        "uvx pip-audit -r PATH",
        "cargo audit --file PATH",
        "cargo +nightly test --manifest-path PATH",
        "mvn -f PATH test",
        "./scripts/run-tests.sh PATH",
        "python runtests.py PATH",
        "kubectl -n prod exec pod -- rm PATH",
        "docker --context prod exec app cat PATH",
        "bun -e 'new Set([await Bun.file(\"PATH\").text()]).delete(1)'",
        "bun test -t add PATH",
        'bun -e \'import {f} from "./f"; const p = "PATH"; console.log(p, f(await Bun.file(p).text()))\'',
        "rtk read PATH",
        "npm run test:add -- PATH",
        "npx playwright test --update-snapshots=false PATH",
        "nix-shell -p jq --run 'cat PATH'",
        "rtk lint PATH",
        "ssh -i PATH host uptime",
        "ssh host -i PATH rm PATH",
        "gcloud compute ssh box -- rm PATH",
        "kubectl exec pod -- rm PATH",
        "./notify.py 'PATH has a typo'",
        "./notify.py 'Look at PATH'",
        "bun -e 'console.log(await Bun.file(\"PATH\").text())'",
        'bun -e \'await Bun.write("out/copy", Bun.file("PATH"))\'',
        "shfmt -ci -d PATH",
        "sed -i .bak 's|a|PATH|' app/main.py",
        "sed -Ei .orig -e s/a/b/ app/main.py",
        "echo a >! PATH",
    ],
)
def test_these_leave_the_path_alone(reached, command):
    assert not any("deploy/live.yml" in path for path in reached(command.replace("PATH", "deploy/live.yml")))


@pytest.mark.parametrize(
    "command",
    [
        "npm run lint:fix -- PATH",
        "npm run lint -- --fix PATH",
        "npm run regen -- PATH",
        "cargo run -- cat PATH",
        "yarn prettier --write PATH",
        "some-linter --write PATH",
        "some-linter -w PATH",
        "some-scanner --output PATH",
        "some-audit fix PATH",
        "some-audit -q fix PATH",
        "some-tool build test PATH",
        "./test.sh --update PATH",
        "zizmor --fix=all PATH",
        "semgrep --autofix PATH",
        "vitest run --outputFile PATH",
        "go test -coverprofile=PATH ./...",
        "gitleaks detect -r PATH",
        "cargo +nightly fmt PATH",
        "mise x --cd deploy -- rm live.yml",
        "some-tool -- PATH",
        "some-tool -- other-tool PATH",
        "./check.py PATH",
        "some-tool -- OUT=PATH",
        "doppler run --command 'rm PATH'",
        "mise x node -c 'rm PATH'",
        "rtk test 'rm PATH'",
        "rtk run -c 'cd . && rm PATH'",
        "nix-shell --run 'rm PATH' shell.nix",
        "npm run test:update -- PATH",
        "ssh -E PATH host",
        "ssh localhost 'rm PATH'",
        'bun -e \'await Bun.write("PATH", "a")\'',
        "bun -e 'await Bun.file(\"PATH\").delete()'",
        'bun -e \'const f = Bun.file("PATH"); await Bun.write(f, "a")\'',
        'bun -e \'import {f} from "./f"; const p = "PATH"; f(p, await Bun.file(p).text())\'',
        'bun -e \'import {f} from "./f"; const p = "PATH"; await Bun.file(p).text(); f(`${p}`)\'',
        "cargo audit fix --file PATH",
        "shfmt -bn -ci -w PATH",
        "sed -i .bak s/a/b/ PATH",
    ],
)
def test_these_may_write_the_path(reached, command):
    assert "deploy/live.yml" in reached(command.replace("PATH", "deploy/live.yml"))


def test_ssh_keygen_writes_its_file_unless_it_only_looks(reached):
    looking = ["-y -f key", "-lf key", "-E md5 -l -f key", "-e -m PEM -f key", "-F host -f key", "-Y verify -f key"]
    writing = ["-t ed25519 -f key", "-p -f key", "-yp -f key", "-R host -f key", "-C -y -f key"]
    assert [line for line in looking + writing if reached(f"ssh-keygen {line}")] == writing


def test_a_name_with_blanks_is_still_a_path(reached):
    assert "deploy/next release.yml" in reached("./make.py 'deploy/next release.yml'")


def test_a_file_after_the_option_of_gnu_sed_is_no_suffix(reached):
    assert reached("sed -e s/a/b/ -i .secrets app/main.py") == {".secrets", "app/main.py"}


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("echo a >! x", {"x"}),
        ("echo a >>!x; echo a &>| y", {"x", "y"}),
        ("a=(x y); rm $a", {"x", "y"}),
        ("a=(x y); for f in ${a}; do rm $f; done", {"x", "y"}),
        ("a=(x y); rm $a[2]", {"y"}),
        ("a=(x y); rm ${a[1]}", {"x"}),
        ("echo a >>& x", {"x"}),
        ('a="x y"; rm ${=a}; b=z; rm $=b', {"x", "y", "z"}),
        ("f=a/b.c; rm ${f:h} $f:t ${f:t:r} ${f:e}", {"a", "b.c", "b", "c"}),
        ("rm deploy/li*(N.)", {"deploy/live.yml"}),
        ("ls deploy/**/*.yml(.om[1]); a=(N)", set()),
        ("bash -c 'a=(x y); rm $a'", {"x"}),
        ("print -r -- deploy/live.yml; print -P deploy/live.yml > x", {"x"}),
        ("print -l x y | xargs rm", {"x", "y"}),
        ("diff =(sort deploy/live.yml) =(rm x)", {"x"}),
        ("for f (deploy/*.yml) cat $f; rm x", {"x"}),
        ("for f (x y) cat $f && rm $f", {"x", "y"}),
        ("for f in x y; rm $f; cat deploy/live.yml", {"x", "y"}),
        ("for f (x y) { cat deploy/live.yml; rm $f }", {"x", "y"}),
    ],
)
def test_zsh(reached, command, paths):
    assert reached(command, shell="/bin/zsh") == paths
    if "'" not in command:
        assert reached(f"zsh -c '{command}'") == paths


def test_an_array_hides_no_flag_in_either_shell():
    assert "git push origin --force" in commands_run("rest=(origin --force); git push $rest")
    assert "git push origin" in commands_run("rest=(origin --force); git push $rest")


def test_a_short_loop_hides_no_command():
    assert "git push --force b" in commands_run("for name (a b) git push --force $name")
