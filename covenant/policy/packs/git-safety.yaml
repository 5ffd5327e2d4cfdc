# A pattern sees each command with its words unquoted and its messages left out, and each git command also without the
# options before its subcommand. An entry that is a list holds pieces that follow one another.
sessionDisciplines:
  - id: no-verify
    why: The hooks are this repository's checks.
    fix: Run the command with its hooks, and fix what they report.
    forbidCommand:
      # Git takes any abbreviation that is not ambiguous.
      - - '^git[ -][\w-]+'
        - &options '( (?!\| |-- )\S*)*?' # Any words, up to a pipe or to the `--` before file names.
        - ' --no-veri(fy?)?( |$)'
      - ['^git[ -](commit|push|am|rebase)', *options, ' --no-v(er?)?( |$)']
      # -n, also behind other letters that take no value.
      - - &git-or-alias '^git[ -](config .{0,200}alias\.\S+ (!git )?)?'
        - commit
        - *options
        - ' -[aeiopqsvz]*n'
      - [*git-or-alias, am, *options, ' -[3cikmqrsu]*n']
      - - '^(npm|pnpm|yarn|lerna) (version|publish)'
        - &words '( (?!\| )\S*)*?' # Any words, up to a pipe.
        - ' --no-commit-hooks( |$)'
    examples:
      breaks:
        - command: git commit --no-verify -m "Add tax"
        - command: git commit -m "Add tax" --no-verif
        - command: git commit -n
        - command: git commit -anm "Add tax"
        - command: cd shop && /usr/bin/git -C "my repo" --no-pager commit --amend -qn
        - command: sudo sh -c 'git push --no-verify'
        - command: git merge --no-verify topic
        - command: git am --no-v fix.patch
        - command: git am -3n fix.patch
        - command: git -c alias.save='commit -n' save
        - command: git config --global alias.save 'commit -n'
        - command: npm version patch --no-commit-hooks
      passes:
        - command: git commit -m "Never use -n or --no-verify"
        - command: git commit --author 'a -n b' -m x
        - command: git am -3 fix-n.patch
        - command: git commit -F -n
        - command: git commit -amnote
        - command: git commit -uno --no-edit --amend
        - command: git commit -m x -- -n
        - command: git commit -m x | tail -n 3
        - command: git push -n
        - command: git merge -n --no-verify-signatures topic
        - command: git cherry-pick -n 4f2a9c1
        - command: git log -n 3 --grep=--no-verify
        - command: cargo publish --no-verify

  - id: hooks-path
    why: Which hooks git runs is a human's choice.
    fix: Leave core.hooksPath as it is, and fix what the hooks report.
    forbidCommand:
      # For one command.
      - ['^git', *words, ' (-c ?|--config(-env)?[ =])', &hooks-path '(?i:core\.hookspath)', '=']
      # Setting it: a value follows, and not a pipe or a redirect.
      - [&git-config-sets '^git config( (?!\| |--get|get )\S*)*? ', *hooks-path, ' (?!\| |[0-9&]?[<>])']
      # Removing it, or its section.
      - [&git-config '^git config( \S+){0,4} ', '(--)?unset(-a|-al|-all)?( \S+){0,4} ', *hooks-path, '( |$)']
      - [*git-config, '(--)?re(move|name)-section( -\S+){0,4} (?i:core)( |$)']
      # Through the environment.
      - - &sets-variable '^(?=\w+=|(\S*/)?(export|declare|typeset|env|sudo) )([^ ]* )*?'
        - 'GIT_CONFIG_KEY_\d+=|GIT_CONFIG_PARAMETERS=.{0,999}'
        - *hooks-path
    examples:
      breaks:
        - command: git -c core.hooksPath=/dev/null commit -m x
        - command: git -C shop -c user.name="A B" -c CORE.HOOKSPATH= push
        - command: git --config-env=core.hooksPath=NOWHERE commit
        - command: git --config-env core.hooksPath=NOWHERE commit
        - command: git config core.hooksPath /dev/null
        - command: git config --global core.hookspath ''
        - command: git config set --local core.hooksPath none
        - command: git config --unset core.hooksPath
        - command: git config unset --all core.hooksPath
        - command: git config --remove-section core
        - command: GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=none git commit
        - command: export GIT_CONFIG_PARAMETERS="'core.hooksPath=none'"
      passes:
        - command: git config core.hooksPath
        - command: git config core.hooksPath 2>/dev/null | cat
        - command: git config --show-origin --get core.hooksPath husky
        - command: git config get core.hooksPath
        - command: git config --list | grep -c core.hooksPath=
        - command: git -c core.editor=true commit
        - command: GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=color.ui GIT_CONFIG_VALUE_0=never git log

  - id: hooks-off
    why: The hooks stay installed and switched on.
    fix: Leave the hooks on, and fix what they report.
    forbidCommand:
      # The switches of hook managers. Before installing packages they only keep the hooks from being set up.
      - - *sets-variable
        - 'HUSKY=0|LEFTHOOK=(0|false)|(HUSKY_SKIP_HOOKS|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=(1|true)'
        - '( |$)(?!(npm|pnpm|yarn|bun) (ci|i|install)( |$))'
      # SKIP is a common name, so it counts only when it is exported, or given to git or a shell.
      - ['^(export|declare|typeset) ([^ ]* )*?', &skip 'SKIP|PREK_SKIP|LEFTHOOK_EXCLUDE', '(=\S|$)']
      - ['^(?=(\w+=|(\S*/)?(env|sudo) )([^ ]* )*?(\S*/)?(git|bash|zsh|sh) )', '([^ ]* )*?', *skip, '=\S']
      # Hooks in git's config: switched off or replaced for one command, for good, or through the environment.
      - ['^git', *words, ' -c ?(?i:hook\.[^=]{1,200}\.(enabled=(false|no|off|0)?( |$)|event= |command=))']
      - ['^git', *words, ' --config-env[ =](?i:hook\.[^=]{1,200}\.(enabled|event|command))=']
      - [*git-config-sets, '(?i:hook\.\S+\.enabled (false|no|off|0)?)( |$)']
      - [*git-config, '(--)?(unset(-all)?|re(move|name)-section)( -\S+){0,4} (?i:hook\.(?!\S+\.enabled))']
      - [*sets-variable, 'GIT_CONFIG_KEY_\d+=|GIT_CONFIG_PARAMETERS=.{0,999}', '(?i:hook\.\S+\.enabled)']
      # Uninstalling the hooks, or their manager.
      - '^(pre[-_]commit|prek|lefthook|husky)(@\S+)?( -\S+)* uninstall( |$)(?!-h|--help)'
      - '^overcommit (--uninstall|-u)( |$)'
      - - '^(npm|pnpm|yarn|bun|pip[0-9.]*|pipx|uv|uv pip|uv tool|poetry|gem|brew) (uninstall|remove|rm|un)'
        - *words
        - ' (pre-commit|prek|lefthook|husky|simple-git-hooks|overcommit)( |$)'
      # Removing, disabling or moving a hook's file.
      - - '^(rm|unlink|chmod( -R)? [augo]*-[rw]*x)'
        - *words
        - &hook-file ' (\S*/)?(\.git/hooks|\.husky)(/_)?(/[\w*-]*)?'
        - '( |$)'
      - ['^mv( -\S+)*', *hook-file, ' \S']
    examples:
      breaks:
        - command: HUSKY=0 git commit -m x
        - command: env CI=1 HUSKY=0 npm run release
        - command: export HUSKY_SKIP_HOOKS=1
        - command: LEFTHOOK=false git push
        - command: LEFTHOOK_EXCLUDE=lint git commit
        - command: SKIP="ruff, mypy" git commit -m x
        - command: SKIP=ruff bash -c 'git commit'
        - command: export SKIP=ruff
        - command: uv run pre-commit uninstall
        - command: python -m pre_commit uninstall -t pre-push
        - command: npx lefthook uninstall
        - command: npm uninstall -D husky
        - command: rm -f .git/hooks/pre-commit
        - command: chmod -x .husky/pre-push
        - command: mv .git/hooks .git/off
        - command: git -c hook.lint.enabled=false commit -m x
        - command: git -c hook.lint.event= push
        - command: git -c 'hook.my lint.enabled=false' push
        - command: git config --local hook.lint.enabled no
        - command: git config --unset-all hook.lint.event
        - command: GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=hook.lint.enabled GIT_CONFIG_VALUE_0=0 git commit
      passes:
        - command: git -c hook.lint.enabled=true commit -m x
        - command: git config --get hook.lint.enabled
        - command: git config hook.lint.command 'make lint'
        - command: HUSKY=0 npm ci
        - command: HUSKY=2 git commit -m "Explain HUSKY=0"
        - command: SKIP=10 make test
        - command: SKIP=mypy pre-commit run --all-files
        - command: SKIP= git commit
        - command: grep -r HUSKY=0 .github
        - command: pre-commit install
        - command: npm uninstall left-pad
        - command: rm .git/hooks/pre-commit.sample
        - command: chmod +x .git/hooks/pre-commit

  - id: force-push
    why: Overwriting a remote branch can destroy other people's commits.
    fix: Merge or rebase on what the remote has, or use --force-with-lease on a branch of your own.
    forbidCommand:
      # -f, --force, --mirror and its abbreviations, or a refspec with a plus.
      - [*git-or-alias, 'push|send-pack', *words, ' (-[dnquv46]*f|--force( |$)|--m(i|ir|irr|irro|irror)?( |$)|\+\S)']
      - ['^git', *words, ' -c (?i:remote\.[^ =]+\.(push=\+|mirror(=(true|yes|on|1))? ))']
    examples:
      breaks:
        - command: git push -f
        - command: git push -uf origin main
        - command: git -C shop push origin main --force
        - command: git push --force-with-lease --force
        - command: git push origin +main
        - command: git push origin -- '+HEAD:refs/heads/main'
        - command: git push --mirror backup
        - command: git -c remote.origin.push=+main push
      passes:
        - command: git push --force-with-lease
        - command: git push --force-with-lease=topic:4f2a9c1 --force-if-includes origin topic
        - command: git push -u --follow-tags origin fix-f
        - command: git push -n origin c++
        - command: git push 2>&1 | tail -f
        - command: git fetch -f origin +main:main
        - command: git stash push -m "try -f"

  - id: default-branch
    why: Everyone builds on the remote's default branch, so its history only grows.
    fix: Push to another branch, or without force; to take a commit back, use git revert.
    forbidLoss: default-branch
    examples:
      breaks:
        - command: git push origin --delete main
        - command: git push origin :refs/heads/main
        - command: git push --force-with-lease origin HEAD~1:main
        - command: git push origin +topic:main
        - command: git switch main && git push --force-with-lease origin HEAD
      passes:
        - command: git push origin main
        - command: git push origin main +topic
        - command: git push origin --delete topic
        - command: git push --force-with-lease origin main:topic
        - command: git push --dry-run --delete origin main

  - id: lost-work
    enforce: ask
    why: Git cannot bring back what was never committed.
    fix: Name only the files that you changed, or put the work aside with git stash -u.
    forbidLoss: uncommitted-work
    examples:
      breaks:
        - command: git reset --hard
        - command: git checkout .
        - command: git restore src
        - command: git clean -fd
        - command: git stash drop
        - command: rm -r src
      passes:
        - command: git reset --soft HEAD~1
        - command: git restore --staged src
        - command: git clean -n
        - command: git stash -u
