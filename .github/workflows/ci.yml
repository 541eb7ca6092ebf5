# This workflow passes actionlint, and has not yet run on a host.
name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The scripts install what they need from Debian. Some tests make mounts of their own, which needs the privilege.
    container:
      image: swift:6.3-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The tests on real receivers' logs and maps are skipped, because those files are not in the repository.
      - run: scripts/test

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The rig is made from the Debian mirror that apt uses, and this host runs Ubuntu.
      - name: Build and test the release
        run: >
          docker run --rm --privileged --init --volume "$PWD:/pinfix" --workdir /pinfix --env GITHUB_REF_NAME debian:13
          sh -ec 'apt-get update -qq; apt-get install -qq git;
          git config --global --add safe.directory /pinfix; scripts/release "$GITHUB_REF_NAME"'
      - name: Attach the files to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes "CHANGELOG.md lists the changes."
          gh release upload "$GITHUB_REF_NAME" --clobber dist/*
