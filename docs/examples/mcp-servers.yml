# Save as .github/workflows/mcp-servers.yml, and set the repository's variable TOOLDEXD to what
# pip installs it from, such as git+https://example.com/tooldexd.git@COMMIT.
name: MCP servers

on:
  # Never pull_request_target: this job runs the branch's code.
  pull_request:
  # A server that is hosted or not pinned changes with no commit.
  schedule:
    - cron: "17 5 * * *"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install tooldexd, and uv for servers that start with uvx
        env:
          TOOLDEXD: ${{ vars.TOOLDEXD }}
        run: pipx install "$TOOLDEXD" uv
      - name: Check the servers against tooldex.lock
        run: tooldexctl check --trust-project --format github --also "markdown=$GITHUB_STEP_SUMMARY"
