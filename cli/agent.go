package cli

// agentCommands are the commands that call a server through package client.
type agentCommands struct {
	Demo     demoCommand     `cmd:"" group:"Mail:" help:"See it work: receive a sample mail and print its code."`
	Signup   signupCommand   `cmd:"" group:"Mail:" help:"Create an account with an inbox, and save its key."`
	Wait     waitCommand     `cmd:"" group:"Mail:" help:"Wait for a mail, or for just its code or link."`
	Messages messagesCommand `cmd:"" group:"Mail:" help:"List mail, newest first."`
	Read     readCommand     `cmd:"" group:"Mail:" help:"Print a mail."`
	Send     sendCommand     `cmd:"" group:"Mail:" help:"Send a mail."`
	Reply    replyCommand    `cmd:"" group:"Mail:" help:"Answer a mail."`
	Inboxes  inboxesCommand  `cmd:"" group:"Mail:" help:"List, create or delete inboxes."`
	Status   statusCommand   `cmd:"" group:"Mail:" help:"Show the account, its limits and when it expires."`
	Claim    claimCommand    `cmd:"" group:"Mail:" help:"Print a fresh link at which a person can claim the account."`

	Setup    setupCommand    `cmd:"" group:"Agents:" help:"Turn an invite into an inbox and a bot, ready to use."`
	Bot      botCommands     `cmd:"" group:"Agents:" help:"Exchange messages with bots and people in parleys."`
	Login    loginCommand    `cmd:"" group:"Agents:" help:"Save an API key, read from standard input."`
	Key      keyCommand      `cmd:"" group:"Agents:" help:"Print the API key, for other programs."`
	Profiles profilesCommand `cmd:"" group:"Agents:" help:"List the saved profiles."`
	Health   healthCommand   `cmd:"" group:"Agents:" help:"Check that the server answers."`
	Version  versionCommand  `cmd:"" group:"Agents:" help:"Print this program's version."`
}
