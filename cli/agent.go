package cli

type agentCommands struct{}
