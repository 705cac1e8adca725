# `make dist` and `make release` run this, and set the variables that it reads. The compiler's flags come in GOFLAGS.
version: 2
project_name: agent-relay-setup
dist: .build/dist

snapshot:
  version_template: "{{ .Env.PACKAGE_VERSION }}"

builds:
  - &program
    id: relay
    main: ./cmd/relay
    binary: relay
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    ldflags: ["{{ .Env.LINKER_FLAGS }}"]
  - <<: *program
    id: relay-hub
    main: ./cmd/relay-hub
    binary: relay-hub

archives:
  - name_template: "relay_{{ .Env.VERSION }}_{{ .Os }}_{{ .Arch }}"
    files:
      - README.md
      - docs
      - { src: .build/share/completions, dst: completions }
      - { src: .build/share/man, dst: man }

nfpms:
  - formats: [deb, rpm]
    file_name_template: '{{ replace .ConventionalFileName "~" "-" }}' # GitHub would rename a file with a ~
    description: &description Message your coding agents, and let them message each other
    homepage: "{{ .Env.REPOSITORY_URL }}"
    maintainer: "{{ .Env.MAINTAINER }}"
    section: devel
    contents:
      - { src: .build/share/man/*, dst: /usr/share/man/man1/ }
      - { src: .build/share/completions/relay.bash, dst: /usr/share/bash-completion/completions/relay }
      - { src: .build/share/completions/relay.fish, dst: /usr/share/fish/vendor_completions.d/relay.fish }
      - { src: .build/share/completions/relay.zsh, dst: /usr/share/zsh/vendor-completions/_relay, packager: deb }
      - { src: .build/share/completions/relay.zsh, dst: /usr/share/zsh/site-functions/_relay, packager: rpm }
      - { src: README.md, dst: /usr/share/doc/agent-relay-setup/README.md }
      - { src: docs, dst: /usr/share/doc/agent-relay-setup/docs, type: tree }

# GoReleaser would rather make a cask. But macOS quarantines what a cask installs, and these programs are not notarized.
brews:
  - description: *description
    homepage: "{{ .Env.REPOSITORY_URL }}"
    url_template: "{{ .Env.DOWNLOAD_URL }}/{{ .ArtifactName }}"
    directory: Formula
    skip_upload: '{{ if envOrDefault "HOMEBREW_TAP_TOKEN" "" }}auto{{ else }}true{{ end }}'
    repository:
      owner: '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "nobody" }}'
      name: homebrew-tap
      token: "{{ .Env.HOMEBREW_TAP_TOKEN }}"
    install: |
      bin.install "relay", "relay-hub"
      man1.install Dir["man/*"]
      bash_completion.install "completions/relay.bash" => "relay"
      zsh_completion.install "completions/relay.zsh" => "_relay"
      fish_completion.install "completions/relay.fish"
    caveats: Run `relay init` to set up, and again after each upgrade.
    test: system bin/"relay", "--version"

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  prerelease: auto
  replace_existing_artifacts: true # so that a release which failed half way can be run again
  header: "The [changelog]({{ .Env.REPOSITORY_URL }}/blob/{{ .Tag }}/docs/changelog.md) says what an upgrade changes."
