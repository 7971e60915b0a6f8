version: "2"

run:
  timeout: 30m
  build-tags: [node, python]

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Errors for users are whole sentences: the problem, then the fix.
      - linters: [staticcheck]
        text: ST1005

formatters:
  enable:
    - gofmt
