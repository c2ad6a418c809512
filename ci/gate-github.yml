# Gates pull requests with pmcsim.  Copy it to .github/workflows/pmcsim.yml in
# your FreeBSD tree, and set the repository variable PMCSIM_URL to pmcsim's git
# URL.  docs/ci.md has the other settings, and how to gate a built module.
name: pmcsim

on:
  pull_request:
    paths: [sys/dev/hwpmc/**, sys/sys/pmc*.h]
  workflow_call:
    inputs:
      modules:
        description: An artifact of this run, with new.ko and old.ko
        type: string
        required: true

permissions:
  contents: read

env:
  PMCSIM: ./pmcsim/usr/bin/pmcsim
  GATE: pmcsim/usr/share/pmcsim/gate-change
  NEW: subjects/new.${{ inputs.modules && 'ko' || 'diff' }}
  OLD: subjects/old.${{ inputs.modules && 'ko' || 'diff' }}

jobs:
  prepare:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install git
        run: command -v git || { apt-get update && apt-get install -y git ca-certificates; }
      - if: ${{ !inputs.modules }}
        uses: actions/checkout@v4
        with:
          path: tree
          fetch-depth: 0
          filter: blob:none
          sparse-checkout: sys/dev/hwpmc
      - name: Make the diffs
        if: ${{ !inputs.modules }}
        env:
          TARGET: ${{ github.event.pull_request.base.sha }}
          UPSTREAM: ${{ vars.PMCSIM_UPSTREAM }}
        run: |
          mkdir -p subjects
          git -C tree diff "${UPSTREAM:-$TARGET}...HEAD" -- sys >"$NEW"
          git -C tree diff "${UPSTREAM:-$TARGET}...$TARGET" -- sys >"$OLD"
      - if: ${{ inputs.modules }}
        uses: actions/download-artifact@v4
        with:
          name: ${{ inputs.modules }}
          path: subjects
      - name: Build pmcsim
        env:
          URL: ${{ vars.PMCSIM_URL }}
          REF: ${{ vars.PMCSIM_REF }}
        run: |
          git clone -q "${URL:?set the variable PMCSIM_URL}" source
          git -C source checkout -q "${REF:-HEAD}"
          source/ci/setup
          make -s -C source -j "$(nproc)" install PREFIX=/usr DESTDIR="$PWD/pmcsim"
          cp source/ci/setup pmcsim/
          # An artifact would lose the files' modes.
          tar -cf pmcsim.tar pmcsim subjects
      - uses: actions/upload-artifact@v4
        with:
          name: pmcsim-input
          path: pmcsim.tar

  search:
    needs: prepare
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1/4, 2/4, 3/4, 4/4]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: pmcsim-input
      - name: Search for races
        env:
          SHARD: ${{ matrix.shard }}
        run: |
          tar -xf pmcsim.tar && pmcsim/setup
          "$GATE" search "$SHARD" "$NEW" "$OLD"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: pmcsim-shard-${{ strategy.job-index }}
          path: pmcsim-out

  # A job that is skipped counts as passed, so this one runs whatever failed.
  gate:
    needs: search
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: pmcsim-input
      - uses: actions/download-artifact@v4
        with:
          pattern: pmcsim-shard-*
          merge-multiple: true
          path: pmcsim-out
      - name: Run the scenarios
        run: |
          tar -xf pmcsim.tar && pmcsim/setup
          "$GATE" check "$NEW" "$OLD"
      - name: Judge the search
        if: ${{ !cancelled() }}
        run: |
          "$GATE" merge
      # GitHub knows the tree's files and not the diff, so use the line of each
      # finding in the patched tree.
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          command -v jq || apt-get install -y jq
          cat pmcsim-out/*.md >>"$GITHUB_STEP_SUMMARY"
          jq -s '.[0] + {runs: map(.runs[])} | .runs[].results[] |=
              (.locations = (.relatedLocations // .locations))' \
              pmcsim-out/*.sarif >github.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: pmcsim-reports
          path: |
            pmcsim-out
            subjects
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: github.sarif
