# Attaches the portable archives, their libraries' source and the checksums to the release of a tag.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  archive:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      matrix:
        architecture: [amd64, arm64]
    steps:
      - uses: actions/checkout@v6
      - run: apt-get update && apt-get upgrade -y # only current packages have their source on the mirrors
      - run: scripts/portable "$ARCHITECTURE"
        env:
          ARCHITECTURE: ${{ matrix.architecture }}
      - if: matrix.architecture == 'amd64'
        run: scripts/portable-sources build-package/cgbench-*-linux-*.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.architecture }}
          path: build-package/cgbench-*-li*.tar*
  publish:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum cgbench-* >SHA256SUMS
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See docs/changelog.md."
          gh release upload "$GITHUB_REF_NAME" --clobber cgbench-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
