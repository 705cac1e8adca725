package claude

import (
	"slices"

	"agentrelay.invalid/relay/core/files/jsonfile"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The ids of the options that shape what a settings file holds.
const (
	replyHookID     = "reply-hook"
	fyiHookID       = "fyi-hook"
	plainCommandsID = "plain-commands"
)

var (
	directDelivery = tool.Option{
		ID:       record.DirectDelivery,
		Label:    "Direct delivery",
		Meaning:  "Turns off Claude Code's own hold on messages, so that any Claude session or program of yours can prompt one that skips its prompts. relay's messages arrive without it.",
		OnUsage:  "turn off Claude Code's own hold on messages to sessions that skip their prompts",
		OffUsage: "leave Claude Code's own hold on (default)",
	}
	replyHook = tool.Option{
		ID:       replyHookID,
		Label:    "Reply hook",
		Meaning:  "Without it, Claude Code asks you before it sends a long or oddly spaced reply. The hook approves only relay's own commands, and your ask and deny rules still win.",
		OnUsage:  "add the hook that lets long replies run unprompted (default in a new setup)",
		OffUsage: "go without the reply hook, so that long replies ask",
	}
	fyiHook = tool.Option{
		ID:       fyiHookID,
		Label:    "FYI hook",
		Meaning:  "Without it, a message sent with --fyi waits until another message wakes the session, and does not come with your next prompt.",
		OnUsage:  "add the hook that brings --fyi messages with your next prompt (default in a new setup)",
		OffUsage: "go without the FYI hook, so that --fyi messages come with the next message",
	}
	portable = tool.Option{
		ID:       record.Portable,
		Label:    "Portable paths",
		Meaning:  "Write ~/ in place of your home folder, so that one settings.json can serve several machines.",
		OnUsage:  "spell paths with ~/ (default in a new setup whose settings file is a link)",
		OffUsage: "spell paths in full",
	}
	plainCommands = tool.Option{
		ID:       plainCommandsID,
		Label:    "Newer Agent Relay commands",
		Meaning:  "Allow the commands that Agent Relay hands out after its release 15.0.2, such as relay send, in place of socket-request.",
		OnUsage:  "with --probe, allow the commands of Agent Relay's releases after 15.0.2",
		OffUsage: "with --probe, allow the commands of Agent Relay 15.0.2 (default)",
	}
)

// offerOptions returns the options that go with the proposed probe.
func offerOptions(env tool.Env, request tool.Request, targets []tool.Target) []tool.Option {
	if env.Proposed.ExternalProbe {
		return []tool.Option{env.Offer(directDelivery, request, false), env.Offer(plainCommands, request, false)}
	}
	byDefault := defaultsFor(env, targets)
	var options []tool.Option
	for _, option := range []tool.Option{directDelivery, replyHook, fyiHook, portable} {
		options = append(options, env.Offer(option, request, byDefault[option.ID]))
	}
	return options
}

// defaultsFor returns the options of a new setup. A file that another machine has set up with
// portable paths decides them all, so that it needs no edit.
func defaultsFor(env tool.Env, targets []tool.Target) map[string]bool {
	byDefault := map[string]bool{replyHook.ID: true, fyiHook.ID: true}
	speller := env.Proposed.Speller()
	if env.SetUp || !host.InHome(env.Host, speller.Probe) || !host.InHome(env.Host, speller.Socket) {
		return byDefault
	}
	speller.Home = env.Host.Home()
	logins, _ := tool.SplitByTick(targets)
	for _, login := range logins {
		text := jsonfile.TextIn(env, login)
		if slices.Contains(jsonfile.Texts(text, jsonfile.Hook, sessionHooksPath), speller.QuietHook(VerbSessionHook)) {
			return map[string]bool{
				replyHook.ID: slices.Contains(jsonfile.Texts(text, jsonfile.Hook, replyHooksPath), speller.PermissionHook(VerbReplyHook)),
				fyiHook.ID:   slices.Contains(jsonfile.Texts(text, jsonfile.Hook, fyiHooksPath), speller.QuietHook(VerbFYIHook)),
				portable.ID:  true,
			}
		}
		if env.Symlinked(jsonfile.PathIn(login)) {
			byDefault[portable.ID] = true
		}
	}
	return byDefault
}
