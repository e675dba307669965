version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocyclo
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    gocyclo:
      min-complexity: 25
  exclusions:
    presets:
      - std-error-handling
    rules:
      # avo is meant to be dot-imported, so that a generator reads like assembly.
      - path: internal/kernels/gen/
        text: dot-imports
formatters:
  enable:
    - gofmt
