- id: stanch
  name: stanch
  description: Screen changed files for prompt injection
  # The Python package carries the command; pre-commit cannot build one crate of a Cargo workspace.
  language: python
  entry: stanch scan --
  types: [text]
  require_serial: true
