name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  command:
    name: Command for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: .ci/archive
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: command-${{ matrix.target }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  wheel:
    name: Wheel on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --strip --out dist
          manylinux: "2_28"
      - name: Try the wheel
        shell: bash
        run: |
          python -m pip install dist/*.whl
          depmeter pairs data/penguins.csv --top 3
          python -c "import depmeter; assert depmeter.score(range(50), range(50)).score > 0.99"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
          if-no-files-found: error

  release:
    name: Draft the release
    needs: [command, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --title "$GITHUB_REF_NAME"
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
