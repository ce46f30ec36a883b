- id: tooldex-check
  name: MCP servers match tooldex.lock
  description: Compares the repository's MCP config files with its lock. Starts no server.
  entry: tooldexctl check
  language: python
  pass_filenames: false
  always_run: true
