# Judges each pull request by the repository's policy. Written by `pdks init github`.
# A pull request can edit this file, so the forge has to protect it: see `pdks docs ci`.
name: pdks

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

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
      HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: 3.12

      # Before the checkout, so that no file of the pull request can take part.
      - name: Install pdks
        env:
          # A pull request from a fork gets no variables, and needs the URL to stand here.
          SOURCE: ${{ vars.PDKS_SOURCE || '@SOURCE@' }}
        run: |
          if [[ $SOURCE != *://* ]]; then
            echo "::error::In this workflow, put the URL of pdks after PDKS_SOURCE, such as git+https://HOST/PATH@COMMIT."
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
        if: github.event.pull_request || github.event.merge_group
        env:
          GH_TOKEN: ${{ github.token }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
          NUMBER: ${{ github.event.pull_request.number }}
          QUEUED: ${{ github.event.merge_group.head_ref }}
        run: |
          api=repos/$GITHUB_REPOSITORY
          if [[ $QUEUED ]]; then
            # Only the name of the queue's branch tells which pull request this is.
            [[ $QUEUED =~ /pr-([0-9]+)-[0-9a-f]+$ ]] || exit 0
            NUMBER=${BASH_REMATCH[1]}
            pull=$(gh api "$api/pulls/$NUMBER" --jq '[.user.login, .head.sha] | @tsv')
            read -r AUTHOR HEAD <<< "$pull"
          fi
          # After a forced push, GitHub can move an old approval's commit_id to the new head.
          rewritten=$(
            gh api --paginate "$api/issues/$NUMBER/timeline" \
              --jq '.[] | select(.event == "head_ref_force_pushed" or .event == "base_ref_changed") | .created_at' |
              awk '$0 > last { last = $0 } END { print last }'
          )
          # Reviews come oldest first. Each person's last verdict counts, and a comment is no verdict.
          approvers=$(
            gh api --paginate "$api/pulls/$NUMBER/reviews" \
              --jq '.[] | [.user.login, .state, .commit_id, .submitted_at] | @tsv' |
              awk -F '\t' -v author="$AUTHOR" -v head="$HEAD" -v rewritten="$rewritten" '
                $1 != author && $2 != "COMMENTED" && $2 != "PENDING" {
                  approves[$1] = ($2 == "APPROVED" && $3 == head && $4 > rewritten)
                }
                END { for (name in approves) if (approves[name]) print name }'
          )
          set -f
          for name in $approvers; do
            permission=$(gh api "$api/collaborators/$name/permission" --jq .permission) || continue
            if [[ $permission == write || $permission == admin ]]; then
              echo "name=$name" >> "$GITHUB_OUTPUT"
              break
            fi
          done

      - name: Judge the change
        working-directory: @FOLDER@
        env:
          APPROVER: ${{ steps.approval.outputs.name }}
          TARGET: ${{ github.event.pull_request.base.ref }}
          BASE: ${{ github.event.merge_group.base_sha || github.event.before }}
        run: |
          if [[ $TARGET ]]; then
            BASE=refs/remotes/origin/$TARGET
          elif ! git cat-file -e "$BASE^{commit}" 2> /dev/null; then
            # A branch's first push, or a forced one: zeros judge the commits that no other branch has.
            BASE=0000000000000000000000000000000000000000
          fi
          pdks covenant check --range "$BASE...$HEAD" --format github ${APPROVER:+--approved-by "$APPROVER"}
