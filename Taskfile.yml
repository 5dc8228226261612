# .ci/install puts task, buf, golangci-lint and the other programs named here in a folder to add to PATH.
version: "3"

tasks:
  default:
    silent: true
    cmds: [task --list]

  build:
    desc: Build ./sluice
    cmds: [go build -o sluice ./cmd/sluice]

  test:
    desc: Run the tests, on real PostgreSQL, Temporal and S3
    cmds: [go test ./...]

  test:extra:
    desc: Run the suites that need more than Go
    cmds:
      - task: test:corpus
      - task: test:web
      - task: test:seaweedfs
      - task: test:pgbouncer
      - task: test:deploy

  chaos:
    desc: "Strike running imports with 200 faults (task chaos -- -seed 2)"
    cmds: ["go test ./e2e/recovery -count 1 -v -timeout 2h -run TestChaos -args -faults 200 {{.CLI_ARGS}}"]

  drill:
    desc: Recover from a backup taken in mid-merge and an empty Temporal, and print the time and the loss
    cmds: ["go test ./e2e/recovery -count 1 -v -run TestDrill -args -drill-rows 1000000 {{.CLI_ARGS}}"]

  test:pgbouncer:
    desc: Import through PgBouncer in transaction mode
    cmds: [go test -count 1 -tags pgbouncer -run PgBouncer ./e2e]

  test:deploy:
    desc: Validate the alerts, the Compose file and the manifests, run their commands as plain processes, and build for both systems
    cmds:
      - promtool check rules deploy/monitoring/alerts.yaml
      - promtool test rules deploy/monitoring/alerts_test.yaml
      - go test -count 1 -tags deploy -run 'Compose|Manifests' ./e2e
      - task: release
        vars: {TARGETS: linux/amd64 darwin/arm64}

  test:seaweedfs:
    desc: Run the upload tests against SeaweedFS (weed must be on PATH)
    env: {SLUICE_TEST_S3: seaweedfs}
    cmds:
      - go test -count 1 ./internal/blob ./internal/upload
      - go test -count 1 ./e2e -run '^TestUpload'

  test:web:
    desc: Check the browser importer, and drive it in Chromium against the real stack
    dir: web
    deps: [npm]
    cmds: [npm run check, npm test, npm run build, npm run test:browser]

  test:corpus:
    desc: Check the reader against the real files in the folder SLUICE_CORPUS
    # The files are others' and are not in this repository, so without them there is nothing to run.
    status: ['[ -z "$SLUICE_CORPUS" ]']
    cmds: ['SLUICE_CORPUS=$(cd "$SLUICE_CORPUS" && pwd) go test -count 1 -tags corpus -run Corpus ./internal/inspect']

  fuzz:
    desc: Fuzz the file parsers, each for TIME (10m unless given)
    cmds:
      - go test ./internal/sheet -run '^$' -fuzz FuzzWorkbook -fuzztime {{.TIME | default "10m"}}
      - go test ./internal/sheet -run '^$' -fuzz FuzzText -fuzztime {{.TIME | default "10m"}}
      - go test ./internal/layout -run '^$' -fuzz FuzzLayout -fuzztime {{.TIME | default "10m"}}
      - go test ./internal/value -run '^$' -fuzz Fuzz -fuzztime {{.TIME | default "10m"}}

  lint:
    desc: Run the linters
    deps: [protodeps]
    cmds:
      - golangci-lint run
      - buf lint
      - buf format --diff --exit-code proto
      - go run go.temporal.io/sdk/contrib/tools/workflowcheck@v0.6.0 ./workflows/...
      - go mod tidy -diff

  generate:
    desc: Write the generated files again
    deps: [protodeps, npm]
    cmds:
      - buf generate
      - go run ./cmd/sluice settings > docs/settings.md
      - buf generate --template web/buf.gen.yaml
      - npm --prefix web run build

  fresh:
    desc: Fail if a generated file is stale
    vars:
      STATE: '{ git status --porcelain --untracked-files=all; git diff; } | git hash-object --stdin'
    cmds:
      - |
        before=$({{.STATE}})
        task generate
        [ "$before" = "$({{.STATE}})" ] || { git status --short; echo "Generated files were stale: commit them." >&2; exit 1; }

  npm:
    internal: true
    run: once
    dir: web
    status: ['[ node_modules/.package-lock.json -nt package-lock.json ]']
    cmds: [npm ci --no-audit --no-fund]

  protodeps:
    internal: true
    run: once
    cmds: [go run ./proto/printvalidate .protodeps]

  release:
    desc: Build archives for Linux and macOS into dist/
    vars:
      VERSION: {sh: git describe --tags --always --dirty}
      TARGETS: '{{.TARGETS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"}}'
    env: {CGO_ENABLED: "0"}
    cmds:
      - rm -rf dist
      - for: {var: TARGETS}
        cmd: |
          name=sluice-{{.VERSION}}-{{.ITEM | replace "/" "-"}}
          GOOS={{dir .ITEM}} GOARCH={{base .ITEM}} go build -trimpath -ldflags '-s -w -X main.release={{.VERSION}}' -o "dist/$name/sluice" ./cmd/sluice
          git archive HEAD README.md docs deploy examples proto/sluice ':!*.go' | tar -x -C "dist/$name"
          tar -czf "dist/$name.tar.gz" -C dist "$name"
          rm -r "dist/$name"
      - cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

  bench:
    desc: "Time imports against the fastest script we know (task bench -- --help)"
    cmds: ["go run ./bench {{.CLI_ARGS}}"]

  bench:load:
    desc: "Measure live writers, fairness, status reads and watches under load (task bench:load -- -rows 100000 -only crowd)"
    cmds: ["go test ./bench/load -run '^$' -bench Load -benchtime 1x -timeout 20m {{.CLI_ARGS}}"]

  bench:web:
    desc: Import a million rows from the page and scroll 300,000 errors, timing the main thread
    dir: web
    deps: [npm]
    cmds: [npm run build, npm run bench]
