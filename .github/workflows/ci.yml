name: CI

on:
  push:
    branches: [main]
    tags: ["*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the upgrade tests build earlier releases from git's history
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # scripts/services and scripts/tool install the servers and the linters with micromamba.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let Chromium start its sandbox, which Ubuntu's AppArmor forbids by default
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The Luma catalog is not in the repository, so its tests skip themselves here.
      - run: .ci/run

  package:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      VERSION: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Build the archives
        run: make dist
      - name: Build the image, and save it in a file for `docker load`
        run: |
          docker build --build-arg VERSION --tag "tidelta:$VERSION" .
          docker run --rm "tidelta:$VERSION" version
          docker save "tidelta:$VERSION" | gzip >"dist/tidelta_${VERSION}_image.tar.gz"
          cd dist && shasum -a 256 ./*.tar.gz >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: tidelta-${{ github.ref_name }}
          path: dist
          if-no-files-found: error
