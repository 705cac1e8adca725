package main

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"
)

// timedHook is a hook that runs at each prompt or command, with an event that makes it do its work.
type timedHook struct {
	title, verb string
	event       map[string]any
	prints      string // what its answer must hold
}

func timedHooks(h home) []timedHook {
	speller := h.speller()
	plain := speller
	plain.Plain = true
	reply := map[string]string{"command": speller.Send("pong", "to", "alice", "reply_to", "1")}
	plainReply := map[string]string{"command": plain.Send("pong", "to", "alice", "reply_to", "1")}
	return []timedHook{
		{"Claude Code, before a reply", "claude-reply-hook", map[string]any{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": reply}, "allow"},
		{"Claude Code, before a read", "claude-reply-hook", map[string]any{
			"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": speller.Read("0123456789ab")},
		}, ""},
		{"Claude Code, at a prompt", "claude-fyi-hook", map[string]any{"hook_event_name": "UserPromptSubmit", "prompt": "hello"}, ""},
		{"Copilot CLI, before a reply", "copilot-reply-hook", map[string]any{"toolName": "bash", "toolInput": reply}, ""},
		{"Qwen Code, before a reply", "qwen-reply-hook", map[string]any{"hook_event_name": "PermissionRequest", "permission_mode": "default", "tool_input": plainReply}, "allow"},
		{"Qwen Code, at a prompt", "qwen-session-hook", map[string]any{"hook_event_name": "UserPromptSubmit", "permission_mode": "default", "prompt": "hello"}, ""},
		{"Qwen Code, before any command", "qwen-session-hook", map[string]any{"hook_event_name": "PreToolUse", "permission_mode": "default"}, ""},
		{"Gemini CLI, before a reply", "gemini-reply-hook", map[string]any{"tool_input": plainReply}, "tool_input"},
		{"Gemini CLI, at a prompt", "gemini-session-hook", map[string]any{"hook_event_name": "BeforeAgent", "session_id": "s", "cwd": "/api"}, ""},
		{"Gemini CLI, after any command", "gemini-session-hook", map[string]any{"hook_event_name": "AfterTool", "session_id": "s", "cwd": "/api"}, ""},
	}
}

// everyHook times them in one home, whose relay is running.
func everyHook() {
	h := newHome(1, 20, false)
	defer h.remove()
	h.run(&samples{}, *relay, "init", "--yes", "--tools", "claude,copilot,qwen,gemini")
	defer h.stopRelay()
	h.runHook(&samples{})
	speller, hooks := h.speller(), timedHooks(h)
	var nothing samples
	measured := make([]samples, len(hooks))
	for range *rounds {
		h.run(&nothing, *empty)
		for i, hook := range hooks {
			h.input = string(must(json.Marshal(hook.event)))
			if output := h.run(&measured[i], speller.Probe, "relay", hook.verb, speller.Probe, speller.Socket); !strings.Contains(output, hook.prints) {
				log.Panicf("%s printed %q", hook.verb, output)
			}
		}
	}
	fmt.Printf("\n| Hook | Time | Ratio to an empty Go program (%.1f ms) |\n|---|---|---|\n", nothing.median())
	for i, hook := range hooks {
		fmt.Printf("| %s | %.1f ms | %.1f |\n", hook.title, measured[i].median(), measured[i].median()/nothing.median())
	}
}
