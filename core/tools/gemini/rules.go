package gemini

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/tools/tool"
)

// A rule's rank is its tier plus its priority. Of the rules that match a call, the highest decides.
const (
	extensionTier = 2000
	projectTier   = 3000
	userTier      = 4000
	adminTier     = 5000

	// ourRank is the lowest at which Gemini CLI takes an allow rule from a file.
	ourRank = userTier
	// missingTool outranks every rule: a tool that is excluded is not offered to the model at all.
	missingTool = 6000
)

// decision is what a rule does with a call that it matches.
type decision string

const (
	allow   decision = "allow"
	deny    decision = "deny"
	askUser decision = "ask_user"
)

// approvalMode is one of Gemini CLI's approval modes, as its policy files name them.
type approvalMode string

// The approval modes in which our rule applies.
const (
	defaultMode  approvalMode = "default"
	autoEditMode approvalMode = "autoEdit"
)

const unreadableSource = "A rule that relay cannot read"

// builtInTool is one of Gemini CLI's tools. Its settings take either name.
type builtInTool struct{ name, class string }

var (
	shell      = builtInTool{shellTool, "ShellTool"}
	fileReader = builtInTool{readTool, "ReadFileTool"}
)

func (t builtInTool) isNamed(name string) bool {
	return name == t.name || name == t.class || name == "*"
}

// rule is one of the person's rules for a tool, from a policy file or a setting.
type rule struct {
	file     string
	source   string // such as "tools.allowed", for a finding
	rank     int
	decision decision
	pattern  *regexp.Regexp // nil matches any call
	modes    []approvalMode // none stands for all
	// uncertain marks a rule that may not apply to a window's own commands, or that we could not read.
	uncertain bool
}

func (r rule) matches(call string, mode approvalMode) bool {
	return (len(r.modes) == 0 || slices.Contains(r.modes, mode)) && (r.pattern == nil || r.pattern.MatchString(call))
}

// matchesBesideOurs reports whether it matches in a mode in which our rule applies.
func (r rule) matchesBesideOurs(call string) bool {
	return r.matches(call, defaultMode) || r.matches(call, autoEditMode)
}

// isOutrankedObjection reports whether it is a deny or ask rule that ours outranks.
func (r rule) isOutrankedObjection() bool { return r.rank <= ourRank && r.decision != allow }

// rules are in order of rank, highest first.
type rules []rule

func (all rules) first(wanted func(rule) bool) (rule, bool) {
	if at := slices.IndexFunc(all, wanted); at >= 0 {
		return all[at], true
	}
	return rule{}, false
}

// decider returns the rule that would decide a call in a window, if ours were not there.
func (all rules) decider(call string) (rule, bool) {
	return all.first(func(r rule) bool { return !r.uncertain && r.matches(call, defaultMode) })
}

// outranked returns a deny or ask rule that may match a call, and that ours would overrule.
func (all rules) outranked(call string) (rule, bool) {
	return all.first(func(r rule) bool {
		return r.isOutrankedObjection() && r.matchesBesideOurs(call)
	})
}

// losesToMark reports whether a deny or ask rule that may match a call would not stop its marked form,
// because ours outranks the rule or because the rule is about an argument that marking changes.
func (all rules) losesToMark(call, marked string) bool {
	return slices.ContainsFunc(all, func(r rule) bool {
		return r.decision != allow && r.matchesBesideOurs(call) && (r.isOutrankedObjection() || !r.matchesBesideOurs(marked))
	})
}

// rulesFor returns every rule for one of Gemini CLI's tools, but ours and its own.
func (c config) rulesFor(t builtInTool) rules {
	all := c.settingsRules(t)
	load := func(tier int, paths ...string) {
		for _, path := range paths {
			for _, file := range append(disk.List(path), path) {
				if filepath.Ext(file) != ".toml" || disk.SameFile(file, filepath.Join(c.folder, policyFile)) {
					continue
				}
				// The person intends these to apply, though Gemini CLI 0.72 loads neither a project's policies nor a symlink in a folder.
				mayBeSkipped := tier == projectTier || file != path && isSymlink(file)
				for _, r := range readPolicy(file, tier, t) {
					r.uncertain = r.uncertain || mayBeSkipped
					all = append(all, r)
				}
			}
		}
	}
	load(adminTier, append(c.policyPaths("adminPolicyPaths", "--admin-policy"), filepath.Join(systemFolder(c.host), "policies"))...)
	load(userTier, c.userPolicyPaths()...)
	for _, folder := range c.otherExtensions() {
		load(extensionTier, filepath.Join(folder, "policies"))
		manifest := filepath.Join(folder, manifestName)
		for _, excluded := range tool.LenientJSON.Read(manifest).Get("excludeTools").Array() {
			if t.isNamed(excluded.Str) {
				all = append(all, rule{file: manifest, source: "excludeTools", rank: missingTool, decision: deny})
			}
		}
	}
	if project := filepath.Join(c.host.WorkDir, ".gemini"); c.host.WorkDir != "" && !disk.SameFile(project, c.folder) {
		load(projectTier, filepath.Join(project, "policies"))
	}
	slices.SortStableFunc(all, func(a, b rule) int { return cmp.Compare(b.rank, a.rank) })
	return all
}

func (c config) userPolicyPaths() []string {
	if paths := c.policyPaths("policyPaths", "--policy"); len(paths) > 0 {
		return paths
	}
	return []string{filepath.Join(c.folder, "policies")}
}

func isSymlink(path string) bool {
	state, _ := disk.Stat(path) // what cannot be seen is no symlink
	return state.Kind == disk.Symlink
}

// readPolicy returns a file's rules for a tool. What cannot be read counts as a rule that may ask before anything.
func readPolicy(path string, tier int, t builtInTool) (found rules) {
	unreadable := rule{file: path, source: unreadableSource, rank: tier, decision: askUser, uncertain: true}
	var policy struct {
		Rule []struct {
			ToolName, CommandPrefix                      any // a string or a list
			ArgsPattern, CommandRegex, Subagent, McpName string
			Decision                                     string
			Priority                                     int
			Modes                                        []approvalMode
			Interactive                                  *bool
			ToolAnnotations                              map[string]any
		}
	}
	text, err := disk.ReadFile(path, ownfile.MaxSize)
	if disk.IsAbsent(err) {
		return nil
	}
	if err != nil || toml.Unmarshal(text, &policy) != nil {
		return rules{unreadable}
	}
	for _, written := range policy.Rule {
		if written.McpName != "" || len(written.ToolAnnotations) > 0 || !slices.ContainsFunc(stringsOf(written.ToolName), t.isNamed) {
			continue
		}
		pattern := written.ArgsPattern
		if prefixes := stringsOf(written.CommandPrefix); len(prefixes) > 0 {
			pattern = prefixPattern(prefixes...)
		} else if written.CommandRegex != "" {
			pattern = `\x00"command":"(?:` + written.CommandRegex + `)`
		}
		compiled, err := regexp.Compile(pattern) // Gemini CLI also takes RE2's syntax
		if err != nil {
			found = append(found, unreadable)
			continue
		}
		found = append(found, rule{
			file: path, source: "A rule", rank: tier + written.Priority, decision: decision(written.Decision), pattern: compiled, modes: written.Modes,
			uncertain: written.Subagent != "" || written.Interactive != nil && !*written.Interactive,
		})
	}
	return found
}

func stringsOf(value any) (all []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if text, isString := item.(string); isString {
			all = append(all, text)
		}
	}
	return all
}

// prefixPattern matches a command that starts with the whole words of any prefix.
func prefixPattern(prefixes ...string) string {
	var choices []string
	for _, prefix := range prefixes {
		choices = append(choices, regexp.QuoteMeta(strings.TrimSuffix(quote(prefix), `"`)))
	}
	return `\x00"command":(?:` + strings.Join(choices, "|") + `)(?:[\s\pZ"]|\\")`
}

// settingsRules returns the rules that Gemini CLI makes of the tools section of its settings.
func (c config) settingsRules(t builtInTool) (all rules) {
	for _, excluded := range c.settings.Union("tools.exclude") {
		if t.isNamed(excluded.Str) {
			all = append(all, rule{file: excluded.Path, source: "tools.exclude", rank: missingTool, decision: deny})
		}
	}
	// addList adds a rule for each entry that names the tool, and reports whether one is for some commands only.
	addList := func(key string, rank int, decision decision) (narrows bool) {
		list := c.settings.Strongest(key)
		for _, entry := range list.Array() {
			name, prefix, hasPrefix := strings.Cut(strings.TrimSuffix(entry.Str, ")"), "(")
			if !t.isNamed(name) || hasPrefix && decision != allow {
				continue
			}
			added := rule{file: list.Path, source: key, rank: rank, decision: decision}
			if hasPrefix && t == shell {
				added.pattern, narrows = regexp.MustCompile(prefixPattern(strings.ToValidUTF8(prefix, ""))), true
			}
			all = append(all, added)
		}
		return narrows
	}
	denyTheRest := func(key string, rank int) {
		all = append(all, rule{file: c.settings.Strongest(key).Path, source: key, rank: rank, decision: deny})
	}
	addList("tools.confirmationRequired", userTier+350, askUser)
	if addList("tools.allowed", userTier+300, allow) {
		denyTheRest("tools.allowed", userTier+290)
	}
	if c.settings.Strongest("tools.core").IsArray() {
		addList("tools.core", userTier+250, allow)
		denyTheRest("tools.core", userTier+240)
	}
	return all
}
