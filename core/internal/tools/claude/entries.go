package claude

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/internal/edit/splice"
	"agentrelay.invalid/relay/core/internal/record"
)

const (
	allowPath   = "permissions.allow"
	inboundKey  = "crossSessionInbound"
	accept      = "accept"
	directEntry = `"` + inboundKey + `": "` + accept + `"`
)

// containerPaths are the lists and objects that hold our entries, innermost first.
var containerPaths = []string{sessionHooksPath, replyHooksPath, "hooks", allowPath, "permissions"}

// entries is a set of things that setup puts in a settings file.
type entries struct {
	hooks, rules []string
	direct       bool
	containers   []string

	replyCondition string // the "if" of a wanted reply hook
}

func (e entries) union(other entries) entries {
	return entries{
		hooks:      record.Union(e.hooks, other.hooks...),
		rules:      record.Union(e.rules, other.rules...),
		direct:     e.direct || other.direct,
		containers: record.Union(e.containers, other.containers...),
	}
}

// without returns the hooks and rules that other lacks.
func (e entries) without(other entries) entries {
	return entries{hooks: record.Without(e.hooks, other.hooks...), rules: record.Without(e.rules, other.rules...)}
}

func (e entries) empty() bool { return len(e.hooks) == 0 && len(e.rules) == 0 && !e.direct }

// revision is the result of reconciling a settings file.
type revision struct {
	text           []byte
	ours           entries // what setup owns in text
	added, removed entries
}

// editor applies an edit to one settings file.
type editor struct {
	doc      *splice.Document
	original []byte // the decoded text that setup first found, or nil
	revision
}

// reconcile adds the wanted entries that text lacks, and removes those of ours that are no
// longer wanted. A wanted entry that is there without being ours is the person's, and stays theirs.
func reconcile(text, original []byte, ours, want entries) (revision, error) {
	e := editor{doc: splice.New(text), original: original}
	e.addHooks(record.Without(want.hooks, hooksIn(text)...), want.replyCondition)
	e.addRules(record.Without(want.rules, rulesIn(e.doc.Get(allowPath))...))
	if want.direct && !e.doc.Get(inboundKey).Exists() {
		e.doc.Add("", inboundKey, splice.String(accept))
		e.added.direct = true
	}

	unwanted := ours.without(want)
	for _, hook := range unwanted.hooks {
		e.removeHook(hook)
	}
	for _, rule := range unwanted.rules {
		if e.removeLast(allowPath, func(child splice.Child) bool { return child.Value().Str == rule }) {
			e.removed.rules = append(e.removed.rules, rule)
		}
	}
	if ours.direct && !want.direct {
		e.removed.direct = e.removeLast("", func(child splice.Child) bool { return child.Key == inboundKey && child.Value().Str == accept })
	}
	e.prune(ours.containers)

	e.ours = entries{
		hooks:      record.Without(ours.hooks, unwanted.hooks...),
		rules:      record.Without(ours.rules, unwanted.rules...),
		direct:     ours.direct && want.direct,
		containers: ours.containers,
	}.union(e.added)
	var err error
	e.text, err = e.doc.Text()
	return e.revision, err
}

func (e *editor) addHooks(commands []string, replyCondition string) {
	for _, command := range commands {
		e.ensure(listFor(command), "[]")
		e.doc.Append(listFor(command), hookGroup(command, replyCondition))
	}
	e.added.hooks = commands
}

func (e *editor) addRules(rules []string) {
	if len(rules) == 0 {
		return
	}
	values := make([]string, len(rules))
	for i, rule := range rules {
		values[i] = splice.String(rule)
	}
	e.ensure(allowPath, "[]")
	e.doc.Append(allowPath, values...)
	e.added.rules = rules
}

func (e *editor) ensure(path, empty string) {
	if e.doc.Get(path).Exists() {
		return
	}
	parent, key := splice.Parent(path)
	e.ensure(parent, "{}")
	e.doc.Add(parent, key, empty)
	e.added.containers = append(e.added.containers, path)
}

// removeHook takes out our hook, and its group unless the person has put a hook of theirs in it.
func (e *editor) removeHook(command string) {
	hooksPath := listFor(command)
	isOurs := func(hook splice.Child) bool { return hook.Value().Get("command").Str == command }
	for i := range slices.Backward(e.doc.Children(hooksPath)) {
		list := fmt.Sprintf("%s.%d.hooks", hooksPath, i)
		hooks := e.doc.Children(list)
		if !slices.ContainsFunc(hooks, isOurs) {
			continue
		}
		if len(hooks) > 1 {
			e.removeLast(list, isOurs)
		} else {
			e.remove(hooksPath, i)
		}
		e.removed.hooks = append(e.removed.hooks, command)
		return
	}
}

// removeLast removes one match: setup added one, so any other is the person's.
func (e *editor) removeLast(path string, matches func(splice.Child) bool) bool {
	for i, child := range slices.Backward(e.doc.Children(path)) {
		if matches(child) {
			e.remove(path, i)
			return true
		}
	}
	return false
}

// remove gives a container that it empties the spelling that setup found, such as `[ ]`.
func (e *editor) remove(path string, index int) {
	e.doc.Remove(path, index)
	e.doc.Respell(path, gjson.GetBytes(e.original, path).Raw)
}

// prune removes those of the given containers that are empty.
func (e *editor) prune(containers []string) {
	for _, path := range containerPaths {
		if slices.Contains(containers, path) && splice.IsEmpty(e.doc.Get(path)) {
			parent, key := splice.Parent(path)
			e.removeLast(parent, func(child splice.Child) bool { return child.Key == key })
		}
	}
}

func rulesIn(list gjson.Result) []string {
	var rules []string
	list.ForEach(func(_, rule gjson.Result) bool {
		if rule.Type == gjson.String {
			rules = append(rules, rule.Str)
		}
		return true
	})
	return rules
}
