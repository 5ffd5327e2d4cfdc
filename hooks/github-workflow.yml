# Judges each pull request by the repository's policy. Written by `pdks init github`.
# A pull request can edit this file, so the forge has to protect it: see `pdks docs ci`.
name: pdks

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  contents: read
  pull-requests: read

jobs:
  pdks:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    env:
      BASE: refs/remotes/origin/${{ github.event.pull_request.base.ref }}
      HEAD: ${{ github.event.pull_request.head.sha }}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # Before the checkout, so that no file of the pull request can take part.
      - name: Install pdks
        env:
          SOURCE: ${{ @SOURCE@ }}
        run: |
          if [[ $SOURCE != *://* ]]; then
            echo "::error::Set the repository variable PDKS_SOURCE to the URL of pdks, such as git+https://HOST/PATH@COMMIT."
            exit 2
          fi
          python -I -m pip install --quiet -- "$SOURCE"

      # This is the trial merge, so rules that the base gained after the branch left it judge too.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Find an approval of the head commit
        id: approval
        env:
          GH_TOKEN: ${{ github.token }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          # Reviews come oldest first. Each person's last verdict counts, and a comment is no verdict.
          approvers=$(
            gh api --paginate "repos/$GITHUB_REPOSITORY/pulls/$NUMBER/reviews" \
              --jq '.[] | [.user.login, .state, .commit_id] | @tsv' |
              awk -F '\t' -v author="$AUTHOR" -v head="$HEAD" '
                $1 != author && $2 != "COMMENTED" && $2 != "PENDING" { approves[$1] = ($2 == "APPROVED" && $3 == head) }
                END { for (name in approves) if (approves[name]) print name }'
          )
          set -f
          for name in $approvers; do
            permission=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$name/permission" --jq .permission) || continue
            if [[ $permission == write || $permission == admin ]]; then
              echo "name=$name" >> "$GITHUB_OUTPUT"
              break
            fi
          done

      - name: Judge the pull request
        working-directory: @FOLDER@
        env:
          APPROVER: ${{ steps.approval.outputs.name }}
        run: |
          pdks covenant check --range "$BASE...$HEAD" --format github ${APPROVER:+--approved-by "$APPROVER"}
