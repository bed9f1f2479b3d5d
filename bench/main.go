// Bench measures Cubby beside its peers, all on loopback and in turns, and
// prints medians and ratios as Markdown. It needs Linux.
//
//	go run -C bench . [-only regexp] [-rounds 5] [-time 2s] [-chart FILE] [-profile FILE]
//
// It builds Cubby, Mailpit, Inbucket and NATS itself. Postfix (which needs
// root), ntfy and Node take part if they are on the PATH.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"
)

var suites = []struct {
	name string
	run  func(*lab)
}{
	{"ingest", ingest},
	{"reading", reading},
	{"sends", sends},
	{"latency", latency},
	{"signup", signup},
	{"footprint", footprint},
	{"scale", scale},
	{"tour", tour},
	{"strain", strain},
}

func main() {
	log.SetFlags(0)
	l := new(lab)
	only := flag.String("only", "", "run only the suites that match this `regexp`")
	chart := flag.String("chart", "", "also draw the ratios in this SVG `file`")
	flag.IntVar(&l.rounds, "rounds", 5, "how many turns each contender gets")
	flag.DurationVar(&l.turn, "time", 2*time.Second, "how long a turn lasts")
	flag.StringVar(&l.cubby, "cubby", "", "measure this `binary` instead of building one")
	flag.StringVar(&l.profile, "profile", "", "also write Cubby's CPU profile to this `file`")
	flag.Parse()
	chosen := regexp.MustCompile(*only)

	l.open()
	defer l.close() // also after a panic, which is how a step fails
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	go func() {
		<-interrupted
		l.close()
		os.Exit(1)
	}()

	for _, suite := range suites {
		if chosen.MatchString(suite.name) {
			fmt.Printf("\n## %s\n\n| Work | Cubby | Compared with |\n|---|---|---|\n", suite.name)
			suite.run(l)
			l.stopAll()
		}
	}
	if l.profile != "" {
		l.mergeProfiles()
	}
	if *chart != "" {
		check(os.WriteFile(*chart, drawChart(l.ratios), 0o644))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
