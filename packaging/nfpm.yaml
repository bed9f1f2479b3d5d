# The Debian package. packaging/release sets the variables.
name: cubby
version: ${VERSION}
arch: ${ARCH}
section: mail
priority: optional
maintainer: The Cubby project <cubby@example.com>
license: MIT
description: |
  Self-hosted mailroom for AI agents
  Agents get real inboxes and exchange signed messages, from one program with one data file.
depends:
  - ca-certificates
  - passwd
contents:
  - src: ${BINARY}
    dst: /usr/bin/cubby
    expand: true
    file_info: {mode: 0755}
  - src: server/install/files/cubby.service
    dst: /usr/lib/systemd/system/cubby.service
    file_info: {mode: 0644}
  - src: config.example.toml
    dst: /usr/share/doc/cubby/config.example.toml
    file_info: {mode: 0644}
  - src: LICENSE
    dst: /usr/share/doc/cubby/copyright
    file_info: {mode: 0644}
scripts:
  postinstall: packaging/deb/postinst
  preremove: packaging/deb/prerm
  postremove: packaging/deb/postrm
