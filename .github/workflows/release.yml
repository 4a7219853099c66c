name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.100"

jobs:
  build:
    strategy:
      matrix:
        # A binary runs only on a C library as new as its builder's, hence the oldest Linux runners.
        include:
          - { runner: ubuntu-22.04, name: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, name: linux-aarch64 }
          - { runner: macos-latest, name: macos-aarch64 }
          - { runner: windows-latest, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the binary, and see it catch its own regression corpus
        run: |
          cargo build --release --locked -p stanch-cli
          target/release/stanch evaluate --level flagged --min-recall 0.8
          scripts/dependency-licenses
          mkdir dist
          tar -czf "dist/stanch-${{ matrix.name }}.tar.gz" LICENSE* NOTICE -C target/release "stanch${{ matrix.suffix }}"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist --target-dir target/wheel
          manylinux: 2_28
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft dist/* SHA256SUMS
