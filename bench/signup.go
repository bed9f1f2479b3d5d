package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// nodeSolver is the usual way to solve in Node: a new hash for each nonce. It
// prints how many it tries a second.
const nodeSolver = `
const { createHash } = require("node:crypto"), challenge = "c".repeat(101), tries = 1 << 20, began = performance.now();
let hits = 0;
for (let n = 0; n < tries; n++) hits += createHash("sha256").update(challenge + ":" + n.toString(36)).digest()[0] === 0;
console.log(tries / (performance.now() - began) * 1000);
`

// signup measures the proof of work. Cubby's figure is the 2^20 hashes that a
// signup takes on average, over the time of the whole command.
func signup(l *lab) {
	cubby, home, profile := l.serve("Cubby"), l.folder(), 0
	contenders := []contender{{"Cubby", func() float64 {
		return (1 << 20) * l.rate(each(func(int) {
			profile++
			run(home, []string{"XDG_CONFIG_HOME=" + home}, l.cubby, "signup", "--url", cubby.url, "--profile", fmt.Sprint("p", profile))
		}), 1)
	}}}
	if installed("node") {
		contenders = append(contenders, contender{"Node", func() float64 {
			return must(strconv.ParseFloat(strings.TrimSpace(string(run(home, nil, "node", "-e", nodeSolver))), 64))
		}})
	}
	l.report("Hashes in cubby signup", perSecond, l.race(contenders...)...)
}

// footprint measures an instance that has little to do.
func footprint(l *lab) {
	l.report("Start on a new file", inMS, l.race(contender{"Cubby", func() float64 { return milliseconds(l.serve("Cubby").startup) }})...)
	cubby := l.synced()
	time.Sleep(2 * time.Second)
	l.note("Memory when idle", inMB, megabytes(cubby.memory()))

	for _, b := range cubby.parley("talk", 1000) {
		for range 5 {
			defer hangUp(b.stream())
		}
	}
	time.Sleep(2 * time.Second)
	l.note("Memory with 5,000 idle streams", inMB, megabytes(cubby.memory()))
}
