package cli

type operatorCommands struct {
	Serve serveCommand `cmd:"" group:"Operators:" help:"Run the server."`
}
