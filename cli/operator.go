package cli

type operatorCommands struct{}
