version: 2
project_name: ralphflow

before:
  hooks:
    - go run ./tools/manual .cache/release

builds:
  - &tested
    id: ralphflow
    main: ./cmd/ralphflow
    binary: ralphflow
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    targets: [linux_amd64]
  - <<: *tested
    id: cluster
    main: ./cmd/ralphflow-cluster
    binary: ralphflow-cluster
  # CI leaves these out, for their time.
  - &others
    <<: *tested
    id: ralphflow-others
    targets: [linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    skip: '{{ isEnvSet "ONLY_LINUX_AMD64" }}'
  - <<: *others
    id: cluster-others
    main: ./cmd/ralphflow-cluster
    binary: ralphflow-cluster

archives:
  - name_template: "ralphflow_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*.md
      - docs
      - {src: .cache/release/man/*, dst: man}
      - {src: .cache/release/completions/*, dst: completions}

nfpms:
  - formats: [deb]
    description: Drives AI coding agents through workflows whose every step is checked.
    maintainer: The ralphflow maintainers
    license: MIT
    dependencies: [git]
    recommends: [bubblewrap]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/ralphflow/copyright}
      - {src: .cache/release/man/*, dst: /usr/share/man/man1/}
      - {src: .cache/release/completions/*.bash, dst: /usr/share/bash-completion/completions/}
      - {src: .cache/release/completions/_*, dst: /usr/share/zsh/vendor-completions/}
      - {src: .cache/release/completions/*.fish, dst: /usr/share/fish/vendor_completions.d/}

snapshot:
  version_template: "0.0.0-{{ .ShortCommit }}"
changelog:
  disable: true
