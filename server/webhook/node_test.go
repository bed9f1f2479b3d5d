package webhook_test

import (
	"bufio"
	"context"
	"crypto/x509"
	_ "embed"
	"encoding/pem"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.com/cubby/internal/need"
)

//go:embed testdata/bot.mjs
var nodeBot string

func TestNodeBotGetsAMessageAllThreeWays(t *testing.T) {
	dir := need.NodeModules(t)
	s := newScene(t)
	der, err := x509.MarshalPKCS8PrivateKey(s.sunny.Key)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	node := exec.CommandContext(ctx, "node", "--input-type=module")
	node.Dir, node.Stdin, node.Stderr = dir, strings.NewReader(nodeBot), &stderr
	node.Env = append(os.Environ(), "API="+s.URL, "BOT=sunny", "KEY="+string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	stdout, err := node.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	if bufio.NewScanner(stdout).Scan() {
		s.tell()
	}
	if err := node.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	if left := s.sunny.Feed("").Messages; len(left) > 0 {
		t.Errorf("not acknowledged: %+v", left)
	}
}
