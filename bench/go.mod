module example.com/cubby/bench

go 1.27.0

replace example.com/cubby => ../

require (
	example.com/cubby v0.0.0-00010101000000-000000000000
	github.com/coder/websocket v1.8.17
	github.com/nats-io/nats.go v1.56.0
)

require (
	filippo.io/edwards25519 v1.2.0 // indirect
	github.com/dunglas/httpsfv v1.1.2 // indirect
	github.com/klauspost/compress v1.21.1 // indirect
	github.com/nats-io/nkeys v1.0.0 // indirect
	github.com/nats-io/nuid v1.0.1 // indirect
	github.com/oasisprotocol/curve25519-voi v0.0.0-20230904125328-1f23a7beb09a // indirect
	golang.org/x/crypto v0.62.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)
