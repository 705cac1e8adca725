package gemini

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
)

const (
	readTool = "read_file"

	// copySuffix names the one kind of text file in which read_file cuts neither long lines nor many lines.
	copySuffix = ".svg"

	untrustedStart = "<untrusted_context>\n"
	untrustedEnd   = "\n</untrusted_context>"

	damageWarning = "Agent Relay: the output above is not the exact text, which may have lost its tabs or its end. " +
		"If it was part of a longer command, run it again by itself. Otherwise tell your user."
)

// checkedOutput is what follows from one tool's result.
type checkedOutput struct {
	shown     []string // the refs whose exact text it holds
	exactCopy string   // the file to read in its place
	warning   string   // for the model, if it is damaged and cannot be replaced
}

// checkOutput is the AfterTool hook's check that the model was given a message's exact text.
//
// Gemini CLI runs a command in a terminal and gives the model what is drawn there. That turns tabs into
// spaces, pads wide characters at the margin, and on a busy machine lacks the end. So the hook compares
// each read and fetch with the relay's text. Where they differ, it saves an exact copy and has
// Gemini CLI read that in place of the result.
//
// A hook's own text cannot carry the copy. As context it would have < and > escaped, and as the reason for
// a block it would be an error, which Gemini CLI does not search for the untrusted words of later commands.
func checkOutput(run tool.HookRun, e event) checkedOutput {
	switch e.Tool {
	case shellTool:
		return checkCommand(run, e)
	case readTool:
		return checkCopy(e)
	}
	return checkedOutput{}
}

// commandWords is the number of words in PROBE relay VERB --socket SOCKET OPERAND.
const commandWords = 6

func checkCommand(run tool.HookRun, e event) (checked checkedOutput) {
	command, waived := strings.CutSuffix(strings.TrimSpace(e.input("command")), waiver)
	words := grant.SplitWords(strings.ReplaceAll(command, "\n", " "))
	for at := range max(len(words)-commandWords+1, 0) {
		verb, operand := words[at+2], strings.TrimSuffix(words[at+5], ";")
		if !strings.HasSuffix(words[at], host.ProbeName) || words[at+1] != "relay" || verb != grant.VerbRead && verb != grant.VerbFetch {
			continue
		}
		exact := escapeEndTags(strings.TrimSuffix(run.Rerun(verb, operand), "\n"))
		if exact == "" {
			continue
		}
		var ref string
		if verb == grant.VerbRead {
			ref = operand
		}
		if strings.Contains(e.result(), exact) && !mayBeShortened(run.Host, e.result()) {
			checked.addShown(ref)
			continue
		}
		// In a longer command, the other parts' output would be lost. A copy must not get round the probe's refusal.
		_, overruled := runningConfig(run.Host).rulesFor(shell).overruled(command)
		if len(words) == commandWords && (waived || !overruled) {
			if path, saved := saveCopy(run.Host, e, ref, exact); saved {
				return checkedOutput{exactCopy: path}
			}
		}
		checked.warning = damageWarning
	}
	return checked
}

func (c *checkedOutput) addShown(ref string) {
	if ref != "" {
		c.shown = append(c.shown, ref)
	}
}

// escapeEndTags keeps a sender's text inside the tags that mark it, as Gemini CLI does.
func escapeEndTags(text string) string {
	return regexp.MustCompile(`(?i)<(/untrusted_context)>`).ReplaceAllString(text, "&lt;$1&gt;")
}

// mayBeShortened reports whether a setting has Gemini CLI cut or sum up a command's result after our
// hook has seen it. It does neither to a file that was read.
func mayBeShortened(h host.Host, result string) bool {
	const roomForHooks = 4000 // what they add counts towards the limit
	own := configOf(h, folderOf(h)).settings
	if limit := own.Strongest("tools.truncateToolOutputThreshold").Int(); limit > 0 && int64(len(result))+roomForHooks > limit {
		return true
	}
	return slices.ContainsFunc([]string{"contextManagement", "generalistProfile", "powerUserProfile", "stressTestProfile"},
		func(profile string) bool { return own.Strongest("experimental." + profile).Bool() })
}

// copyPrefix starts the path of each of a conversation's copies. They are in the project's temporary
// folder, which Gemini CLI reads with no prompt. It is "" if the event does not show that folder.
func copyPrefix(e event) string {
	chats := filepath.Dir(e.Transcript)
	if filepath.Base(chats) != "chats" {
		return ""
	}
	return filepath.Join(filepath.Dir(chats), "agent-relay-"+disk.Digest([]byte(e.Session))[:8]+"-")
}

// saveCopy marks the text as Gemini CLI marks a command's output. The file's name holds the ref, if there is one.
func saveCopy(h host.Host, e event, ref, exact string) (path string, saved bool) {
	prefix := copyPrefix(e)
	if _, denied := runningConfig(h).deniesCopy(prefix + ref + copySuffix); denied || prefix == "" {
		return "", false
	}
	file, err := os.CreateTemp(filepath.Dir(prefix), filepath.Base(prefix)+ref+"-*"+copySuffix)
	if err != nil {
		return "", false
	}
	_, err = file.WriteString(untrustedStart + "Output: " + exact + untrustedEnd)
	return file.Name(), file.Close() == nil && err == nil
}

// deniesCopy returns the rule that would keep a copy from being read. A damaged text is then better than none.
func (c config) deniesCopy(path string) (rule, bool) {
	decider, _ := c.rulesFor(fileReader).decider(asMatched(map[string]any{"file_path": path}))
	return decider, decider.decision == deny
}

// replaceWith is the hook's answer that has a file's text take the place of the result.
func replaceWith(path string) string {
	return tool.HookOutput(map[string]any{"tailToolCallRequest": map[string]any{"name": readTool, "args": map[string]string{"file_path": path}}})
}

// checkCopy sees that a copy arrived whole, and removes it.
func checkCopy(e event) (checked checkedOutput) {
	path := e.input("file_path")
	name, isCopy := strings.CutPrefix(path, copyPrefix(e))
	if !isCopy || copyPrefix(e) == "" || strings.Contains(name, "/") {
		return checked
	}
	exact, err := disk.ReadFile(path, ownfile.MaxSize)
	if err == nil && strings.Contains(e.result(), string(exact)) {
		ref, _, _ := strings.Cut(name, "-")
		checked.addShown(ref)
	} else {
		checked.warning = damageWarning
	}
	_ = os.Remove(path) // or else at the end of the turn
	return checked
}

// removeCopies deletes the copies that were never read, as after Esc.
func removeCopies(e event) {
	if prefix := copyPrefix(e); prefix != "" {
		for _, path := range disk.List(filepath.Dir(prefix)) {
			if strings.HasPrefix(path, prefix) {
				_ = os.Remove(path) // the next turn tries again
			}
		}
	}
}
