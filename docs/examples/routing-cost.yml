# Checks a change to router.env in a pull request. docs/router.md says how to set it up.
name: Routing cost
on:
  pull_request:
    paths: [router.env]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: routing-cost-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  cost:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # the merge commit and its first parent, the base branch
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.REPLAY_REPOSITORY }}
          ref: ${{ vars.REPLAY_REF }}
          path: .replay
      - uses: actions/setup-go@v6
        with:
          go-version-file: .replay/go.mod
          cache-dependency-path: .replay/go.sum
      - run: go install -C .replay ./cmd/replay

      - name: Compare the policies
        id: compare
        run: |
          # A file's name is its arm's name. A base branch with no file has the router's defaults.
          git show HEAD^1:router.env > base.env || : > base.env
          cp router.env proposed.env
          status=0
          replay --policy proposed.env --policy base.env \
            --require no-dearer --tolerance 1 --max-underserved 30 --allow-estimates \
            -o comment.md -o report.html -o report.json traces || status=$?
          case $status in
            0 | 1 | 3) echo "status=$status" >> "$GITHUB_OUTPUT" ;;
            *) exit "$status" ;;
          esac
          cat comment.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        id: upload
        with:
          name: routing-cost
          path: |
            report.html
            report.json

      - name: Update the comment
        # A fork's token cannot write comments; its report is in the job's summary.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ steps.upload.outputs.artifact-url }}
        run: |
          printf '\n[The full report](%s)\n' "$REPORT" >> comment.md
          ours='.user.login == "github-actions[bot]" and (.body | startswith("<!-- replay:run -->"))'
          ids=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq ".[] | select($ours) | .id")
          if [ -n "$ids" ]; then
            gh api --silent -X PATCH "$ISSUES/comments/${ids%%$'\n'*}" -F body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" -F body=@comment.md
          fi

      - name: Give the verdict
        env:
          STATUS: ${{ steps.compare.outputs.status }}
        run: |
          if [ "$STATUS" = 3 ]; then
            echo "::warning::The traces do not show that the new policy is no dearer."
          else
            exit "$STATUS"
          fi
