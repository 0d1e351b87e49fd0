# A tag such as v0.2.0 drafts a release with the wheel, the Windows installer and the files for xlwings Lite.
# actionlint has checked this workflow, but it has never run.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install NSIS
        run: sudo apt-get update && sudo apt-get install -y nsis

      - name: Build the wheel, and the rest from it
        run: |
          pip wheel --no-deps --wheel-dir dist .
          wheels=(dist/*.whl)
          pip install "${wheels[0]}[installer]"
          lsqsheet build windows -o dist/lsqsheet-setup.exe
          lsqsheet build lite -o lite
          cp lite/lsqsheet-lite.xlsx lite/personal/lsqsheet_functions.py dist

      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(lsqsheet --version | awk '{print $NF}')"

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" dist/* SHA256SUMS --draft --verify-tag --notes-file docs/changelog.md
