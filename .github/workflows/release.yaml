# Makes the files of a release and keeps them with the run. It publishes nothing: see docs/contributing/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

jobs:
  release:
    # It comes with buildah, skopeo, Helm and conda.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 26
          # What another run has cached must not get into a release.
          package-manager-cache: false
      - name: Install Syft
        run: |
          "$CONDA/bin/conda" create --yes --quiet --prefix "$RUNNER_TEMP/syft" --override-channels --channel conda-forge syft=1.44
          echo "$RUNNER_TEMP/syft/bin" >> "$GITHUB_PATH"
      - run: npm ci --ignore-scripts
      - name: Make the release
        env:
          IMAGE_REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
        run: |
          flags=(--repository "${IMAGE_REPOSITORY:-ghcr.io/${GITHUB_REPOSITORY,,}}")
          if [[ $GITHUB_REF_TYPE == tag ]]; then flags+=(--tag "$GITHUB_REF_NAME"); fi
          npm run release -- "${flags[@]}"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release
          path: release
          if-no-files-found: error
          # Most of it is compressed already.
          compression-level: 0
