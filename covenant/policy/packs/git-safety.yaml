# A pattern sees each command with its words unquoted and its messages left out, and each git command also without the
# options before its subcommand. `(?: (?!\| )[^ ]*)*?` passes over words, but not into the next command of a pipeline.
# The patterns are double-quoted to let them span lines, which doubles each backslash.
sessionDisciplines:
  - id: no-verify
    why: The hooks are this repository's checks, so fix what they report or ask a human.
    forbidCommand: "^(?:\
      git[ -][\\w-]+(?: (?!\\| |-- )[^ ]*)*? --no-veri(?:fy?)?(?: |$)\
      |git[ -](?:commit|push|am|rebase)(?: (?!\\| |-- )[^ ]*)*? --no-v(?:er?)?(?: |$)\
      |git[ -](?:config(?: [^ ]+){0,3} alias\\.[\\w-]+ (?:!git )?)?commit(?: (?!\\| |-- )[^ ]*)*? -[aeiopqsvz]*n\
      |git[ -](?:config(?: [^ ]+){0,3} alias\\.[\\w-]+ (?:!git )?)?am(?: (?!\\| |-- )[^ ]*)*? -[3cikmqrsu]*n\
      |(?:npm|pnpm|yarn|lerna) (?:version|publish)(?: (?!\\| )[^ ]*)*? --no-commit-hooks(?: |$)\
      )"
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
    why: Which hooks git runs is a human's choice, so fix what they report or ask a human.
    forbidCommand: "^(?:\
      git(?: (?!\\| )[^ ]*)*? (?:-c ?|--config(?:-env)?[ =])(?i:core\\.hookspath)=\
      |git config(?: (?!\\| |--get|get )[^ ]*)*? (?i:core\\.hookspath) (?!\\| |[0-9&]?[<>])\
      |git config(?: [^ ]+){0,4} (?:--)?unset(?:-a|-al|-all)?(?: [^ ]+){0,4} (?i:core\\.hookspath)(?: |$)\
      |git config(?: [^ ]+){0,4} (?:--)?re(?:move|name)-section(?: -[^ ]+){0,4} (?i:core)(?: |$)\
      |(?=\\w+=|(?:[^ ]*/)?(?:export|declare|typeset|env|sudo) )(?:[^ ]* )*?\
        GIT_CONFIG_(?:KEY_[0-9]+=|PARAMETERS=.{0,1000}?)(?i:core\\.hookspath)\
      )"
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
    why: The hooks stay installed and switched on, so fix what they report or ask a human.
    # SKIP is a common name, so it counts only when it is exported or given to git or a shell.
    forbidCommand: "^(?:\
      (?=\\w+=|(?:[^ ]*/)?(?:export|declare|typeset|env|sudo) )(?:[^ ]* )*?\
        (?:HUSKY=0|LEFTHOOK=(?:0|false)|(?:HUSKY_SKIP_HOOKS|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=(?:1|true))\
        (?: |$)(?!(?:npm|pnpm|yarn|bun) (?:ci|i|install)(?: |$))\
      |(?=(?:export|declare|typeset) |(?:\\w+=|(?:[^ ]*/)?(?:env|sudo) )(?:[^ ]* )*?(?:[^ ]*/)?(?:git|bash|zsh|sh) )\
        (?:[^ ]* )*?(?:SKIP|PREK_SKIP|LEFTHOOK_EXCLUDE)(?:=[^ ]|$)\
      |(?:pre[-_]commit|prek|lefthook|husky)(?:@[^ ]+)?(?: -[^ ]+)* uninstall(?: |$)(?!-h|--help)\
      |overcommit (?:--uninstall|-u)(?: |$)\
      |(?:npm|pnpm|yarn|bun|pip[0-9.]*|pipx|uv|uv pip|uv tool|poetry|gem|brew) (?:uninstall|remove|rm|un)\
        (?: (?!\\| )[^ ]*)*? (?:pre-commit|prek|lefthook|husky|simple-git-hooks|overcommit)(?: |$)\
      |(?:rm|unlink|chmod(?: -R)? [augo]*-[rw]*x)(?: (?!\\| )[^ ]*)*? (?:[^ ]*/)?\
        (?:\\.git/hooks|\\.husky)(?:/_)?(?:/[\\w*-]*)?(?: |$)\
      |mv(?: -[^ ]+)* (?:[^ ]*/)?(?:\\.git/hooks|\\.husky)(?:/_)?(?:/[\\w*-]*)? \
      )"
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
      passes:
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
    why: Overwriting a remote branch can destroy other people's commits, so merge or rebase on them, or ask a human.
    forbidCommand: "^(?:\
      git[ -](?:config(?: [^ ]+){0,3} alias\\.[\\w-]+ (?:!git )?)?(?:push|send-pack)(?: (?!\\| )[^ ]*)*? \
        (?:-[dnquv46]*f|--force(?: |$)|--m(?:i|ir|irr|irro|irror)?(?: |$)|\\+[^ ])\
      |git(?: (?!\\| )[^ ]*)*? -c (?i:remote\\.[^ =]+\\.(?:push=\\+|mirror(?:=(?:true|yes|on|1))? ))\
      )"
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
        - command: git push --force-with-lease=main:4f2a9c1 --force-if-includes origin main
        - command: git push -u --follow-tags origin fix-f
        - command: git push -n origin c++
        - command: git push 2>&1 | tail -f
        - command: git fetch -f origin +main:main
        - command: git stash push -m "try -f"
