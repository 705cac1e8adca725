package opencode

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/lazy"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/verify"
)

const ourPlugin = "plugins/agent-relay.js"

func (f Family) configIn(trial *verify.Trial) string {
	return filepath.Join(trial.Home, ".config", f.Name)
}

// copyPlugin copies the installed plugin, with the stand-in relay's socket in place of the real one. It
// refuses a plugin in which it cannot find the socket.
func (f Family) copyPlugin(trial *verify.Trial) error {
	path := filepath.Join(trial.Folder, ourPlugin)
	text, err := disk.ReadFile(path, ownfile.MaxSize)
	if err != nil {
		return problem.New(path, err, "Run `relay init --yes`.")
	}
	plugin := spellInFull(string(text), trial.Installed, trial.Host.Home())
	if !strings.Contains(plugin, quote(trial.Installed.Socket)) {
		return problem.New(path, errors.New("it does not name the relay's socket"), "Run `relay status`, which says how to mend it.")
	}
	trial.Files[filepath.Join(f.configIn(trial), ourPlugin)] = []byte(socketMover(trial.Scratch).Replace(plugin))
	return nil
}

// spellInFull replaces ~/ in a portable plugin with the person's real home, as the plugin itself does when
// it is loaded. The copy runs in the scratch home, so it would expand ~/ wrongly.
func spellInFull(plugin string, full grant.Speller, home string) string {
	portable := full
	portable.Home = home
	pairs := []string{quote(portable.Written(full.Probe)), quote(full.Probe), quote(portable.Written(full.Socket)), quote(full.Socket)}
	portableRules, _ := portable.Rules()
	fullRules, err := full.Rules()
	for i, rule := range portableRules {
		pattern := "" // where the full paths can stand in no rule, the plugin allows nothing
		if err == nil {
			pattern = fullRules[i].Pattern()
		}
		pairs = append(pairs, quote(rule.Pattern()), quote(pattern))
	}
	return strings.NewReplacer(pairs...).Replace(plugin)
}

// copySetup fills the scratch config folder, and returns the variables that carry the other settings.
func (s familyTrial) copySetup(version2 bool) (env []string, err error) {
	inFolder, stronger, err := s.readSettings(version2)
	if err != nil {
		return nil, err
	}
	// Only two variables, CONFIG and CONFIG_CONTENT, can carry settings that outrank those in the folder.
	const carried = 2
	for len(stronger) > carried {
		s.Limits.Untried(stronger[0].path, "These permissions were not carried over, since the proof takes only the two strongest files.")
		stronger = stronger[1:]
	}
	layers := append(make([]permissions, carried-len(stronger)), stronger...)

	config := s.configIn(s.Trial)
	strongerFile := filepath.Join(config, "stronger.json")
	files := map[string][]byte{
		filepath.Join(config, "node_modules/.keep"): nil, // without the folder, version 1 waits over a minute for npm
		strongerFile: []byte(s.moveSocket(object(layers[0].members))),
	}
	for _, l := range inFolder {
		files[filepath.Join(config, filepath.Base(l.path))] = []byte(s.moveSocket(object(l.members)))
	}
	for _, name := range s.Markers {
		if disk.Exists(filepath.Join(s.Folder, name)) {
			files[filepath.Join(config, name)] = nil
		}
	}
	permission := s.Host.Getenv(s.variable("PERMISSION"))
	s.noteUnmoved(s.variable("PERMISSION"), permission)
	return []string{
		s.variable("CONFIG") + "=" + strongerFile,
		s.variable("CONFIG_CONTENT") + "=" + s.moveSocket(object(append(layers[1].members, scripted(s.ModelURL)...))),
		s.variable("PERMISSION") + "=" + s.moveSocket(permission),
	}, verify.WriteFiles(files)
}

// scripted returns the settings that lead to the scripted model, and keep it going after a refusal.
func scripted(modelURL string) []string {
	return []string{
		`"model":"anthropic/claude-sonnet-4-5"`,
		`"provider":{"anthropic":{"options":{"apiKey":"dummy","baseURL":` + quote(modelURL+"/v1") + `}}}`,
		`"experimental":{"continue_loop_on_deny":true}`,
	}
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// moveSocket swaps the socket in settings, however their strings are escaped.
func (s familyTrial) moveSocket(settings string) string {
	respell := func(literal string) string { return quote(gjson.Parse(literal).Str) }
	return socketMover(s.Scratch).Replace(jsonString().ReplaceAllStringFunc(settings, respell))
}

// socketMover swaps the socket in JSON text, both where it stands alone and as a command's word.
func socketMover(scratch verify.Scratch) *strings.Replacer {
	from, to := scratch.Installed, scratch.Moved
	word := func(s grant.Speller) string {
		quoted := quote(s.Word(s.Socket))
		return quoted[1 : len(quoted)-1]
	}
	return strings.NewReplacer(quote(from.Socket), quote(to.Socket), word(from), word(to))
}

// noteUnmoved takes every string in some settings for a pattern, since the versions lay rules out differently.
func (s familyTrial) noteUnmoved(path, settings string) {
	var patterns []string
	for _, literal := range jsonString().FindAllString(settings, -1) {
		patterns = append(patterns, gjson.Parse(literal).Str)
	}
	s.NoteUnmoved(path, patterns)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func object(members []string) string { return "{" + strings.Join(members, ",") + "}" }
