package cli

import (
	"cmp"
	"os"

	"example.com/cubby/config"
	"example.com/cubby/server/install"
)

type operatorCommands struct {
	Serve  serveCommand  `cmd:"" group:"Operators:" help:"Run the server."`
	Init   initCommand   `cmd:"" group:"Operators:" help:"Write a config file and a systemd unit, and print the DNS records."`
	Doctor doctorCommand `cmd:"" group:"Operators:" help:"Find what keeps mail from arriving, and say how to fix it."`
	Admin  adminCommand  `cmd:"" group:"Operators:" help:"Manage people, accounts and the data file."`
}

// instanceFlags say which instance a command is about.
type instanceFlags struct {
	Config given `placeholder:"FILE" help:"Read settings from this TOML file ($CUBBY_CONFIG)."`
	Data   given `placeholder:"FILE" help:"The data file (default cubby.db)."`
}

func (f instanceFlags) sources() config.Sources {
	return config.Sources{
		File: cmp.Or(string(f.Config), os.Getenv("CUBBY_CONFIG")), Getenv: os.Getenv,
		Flags: map[string]config.Flag{"data": {Name: "--data", Value: string(f.Data)}},
	}
}

// existing returns the settings of an instance that some other command serves.
// If none is named, it is ./cubby.db, or else the first config file from "cubby init".
func (f instanceFlags) existing() (config.Config, error) {
	from := f.sources()
	from.Getenv = func(name string) string {
		if name == "CUBBY_THROWAWAY" { // it is about how to serve
			return ""
		}
		return os.Getenv(name)
	}
	if from.File == "" && f.Data == "" && os.Getenv("CUBBY_DATA") == "" && !isThere(config.Default().Data) {
		for _, path := range []string{install.ConfigPath, install.ConfigName} {
			if isThere(path) {
				from.File = path
				break
			}
		}
	}
	return config.Load(from)
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
