package trials

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
)

// layers lists packages from the top down. One may import only those of lower
// layers, so those of one layer never import each other. Packages that are not
// listed are helpers, and may import nothing from the entrances up.
var layers = [][]string{
	{".", "internal/profiled"},
	{"cli", "server/cubbytest"},
	{"server"},
	{"server/api", "server/web", "server/mcp", "server/oauth", "server/webhook", "server/admin", "mail/smtpd"},
	{"server/edge"},
	{"server/lifecycle"},
	{"mail", "parley"},
	{"account"},
	{"store/feed"},
	{"store"},
}

func layer(pkg string) int {
	return slices.IndexFunc(layers, func(l []string) bool { return slices.Contains(l, pkg) })
}

func TestImportsRunOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = need.Root(t)
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(strings.Replace(fields[0], "example.com/cubby", ".", 1), "./")
		for _, path := range fields[1:] {
			if why := forbidden(pkg, path); why != "" {
				t.Errorf("%s imports %s: %s", pkg, path, why)
			}
		}
	}
}

func forbidden(pkg, path string) (why string) {
	imported, ours := strings.CutPrefix(path, "example.com/cubby/")
	from, to := layer(pkg), layer(imported)
	switch {
	case strings.HasPrefix(path, "go.etcd.io/bbolt") && pkg != "store":
		return "only store knows bbolt"
	case pkg == "pow" && strings.Contains(strings.Split(path, "/")[0], "."):
		return "pow needs only the standard library"
	case pkg == "client" && ours && imported != "pow" && imported != "parley/httpsig":
		return "the client must not bring the server with it"
	case ours && from >= 0 && to >= 0 && to <= from:
		return "that is not a lower layer"
	case ours && from < 0 && to >= 0 && to <= layer("server/api") && pkg != "internal/servertest":
		return "a helper must not lead to an entrance"
	}
	return ""
}
