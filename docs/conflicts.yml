# Copy this to .github/workflows/conflicts.yml. It needs no hook and no server.
name: Conflicts
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: conflicts-${{ github.event.number }}
  cancel-in-progress: true
jobs:
  conflicts:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
      NUMBER: ${{ github.event.number }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
      - name: Install agentmash
        # Set the variable AGENTMASH_SOURCE to the address of your copy of agentmash's repository.
        env:
          SOURCE: ${{ vars.AGENTMASH_SOURCE }}
        run: cargo install --locked --git "$SOURCE" agentmash
      - name: Make the open pull requests the only branches, those from forks too
        run: |
          trunk=${GITHUB_BASE_REF:-main}
          git for-each-ref --format='delete %(refname)' refs/remotes/origin |
            grep -vx "delete refs/remotes/origin/$trunk" | git update-ref --no-deref --stdin
          gh pr list --base "$trunk" --limit 300 --json number --jq '.[].number' |
            sed 's|.*|+refs/pull/&/head:refs/remotes/origin/pr/&|' | git fetch --quiet --stdin origin
          {
            echo "AGENTMASH_TRUNK=$trunk"
            echo "AGENTMASH_MEMORY_DAYS=90"
          } >>"${GITHUB_ENV:-/dev/null}"
      - name: Write the summary
        run: agentmash conflicts --markdown >>"$GITHUB_STEP_SUMMARY"
      - name: Comment on this pull request
        # A pull request from a fork gets a token that cannot comment.
        if: github.event.pull_request.head.repo.full_name == github.repository
        run: |
          agentmash conflicts "pr/$NUMBER" --markdown >"$RUNNER_TEMP/comment.md"
          gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none
