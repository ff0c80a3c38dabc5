# Copy to .github/workflows/. It needs no Azure login and no secret, so it is safe on forks.
name: Validate manifests

on: pull_request

permissions:
  contents: read

env:
  # The folder that TRUEUP_PATH names, or the one above several environments.
  MANIFESTS: infra

jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # All history, for includes that are pinned to a commit. Without pins, 2 is enough:
          # the merge commit and its parents, of which the first is the base.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v4
        with:
          node-version: 22

      # Set the repository variable TRUEUP_PACKAGE to the Git URL or tarball of the version that you deploy.
      - name: Install trueup
        env:
          PACKAGE: ${{ vars.TRUEUP_PACKAGE }}
        run: npm install --prefix "$RUNNER_TEMP/trueup" "${PACKAGE:?Set the repository variable TRUEUP_PACKAGE}"

      - name: Validate
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          base=()
          # The pull request that adds the folder has no base to compare with.
          if [ -d "$RUNNER_TEMP/base/$MANIFESTS" ]; then base=(--base "$RUNNER_TEMP/base/$MANIFESTS"); fi
          "$RUNNER_TEMP/trueup/node_modules/.bin/trueup" validate "$MANIFESTS" --annotations "${base[@]}"
