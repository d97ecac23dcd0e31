# Copy to .github/workflows/algal.yml. Set the repository variables ALGAL_GIT and ALGAL_REV to the Git URL of
# this toolchain and the commit to use.
name: ALGAL
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      ALGAL_GIT: ${{ vars.ALGAL_GIT }}
      ALGAL_REV: ${{ vars.ALGAL_REV }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/algalc
          key: algalc-${{ runner.os }}-${{ vars.ALGAL_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$ALGAL_GIT" --rev "$ALGAL_REV" --bin algalc algal-cli
      - run: algalc check --format github --deny-warnings --baseline algal-baseline.json
