package claude

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/tools/tool"
)

//go:embed keys.txt
var keysFile string

// keySchema is what Claude Code requires of one value in a settings file.
type keySchema struct {
	takes    []string // types, and allowed texts in quotes; none for a value of any kind
	required bool
	members  map[string]*keySchema
}

var knownKeys = sync.OnceValue(func() *keySchema {
	root := &keySchema{members: map[string]*keySchema{}}
	for line := range strings.Lines(keysFile) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, required := strings.CutSuffix(strings.TrimSpace(line), " required")
		fields, k := strings.Fields(line), root
		for name := range strings.SplitSeq(fields[0], ".") {
			if k.members[name] == nil {
				k.members[name] = &keySchema{members: map[string]*keySchema{}}
			}
			k = k.members[name]
		}
		k.takes, k.required = fields[1:], required
	}
	return root
})

// typeErrorsIn lists a layer's known keys that have the wrong type. One is enough for Claude Code to
// ignore the whole file.
func typeErrorsIn(layer tool.Layer) []string { return knownKeys().typeErrors("", layer.Result) }

// typeErrors says what is wrong at or under path. It never repeats a value, which may be a secret.
func (k *keySchema) typeErrors(path string, value gjson.Result) (found []string) {
	if len(k.takes) > 0 && !slices.ContainsFunc(k.takes, func(kind string) bool { return isOfKind(value, kind) }) {
		return []string{fmt.Sprintf("%s must be %s", quote(path[1:]), k.wanted())}
	}
	each := k.members["*"]
	switch {
	case value.IsArray() && each != nil:
		for i, item := range value.Array() {
			found = append(found, each.typeErrors(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case value.IsObject():
		object := value.Map()
		names := slices.Collect(maps.Keys(object))
		for name, member := range k.members {
			if _, present := object[name]; member.required && !present && each == nil {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		for _, name := range names {
			if member := cmp.Or(each, k.members[name]); member != nil {
				found = append(found, member.typeErrors(path+"."+name, object[name])...)
			}
		}
	}
	return found
}

// isOfKind takes a kind as keys.txt spells it.
func isOfKind(value gjson.Result, kind string) bool {
	switch {
	case value.IsBool():
		return kind == "boolean"
	case value.Type == gjson.String:
		return kind == "string" || kind == strconv.Quote(value.Str)
	case value.Type == gjson.Number:
		return kind == "number" || kind == "count" && value.Num >= 1 && value.Num == math.Trunc(value.Num)
	case value.IsArray():
		return kind == "list" || kind == "strings" && len(stringsIn(value)) == len(value.Array())
	case value.IsObject():
		return kind == "object"
	}
	return kind == "null"
}

func (k *keySchema) wanted() string {
	words := map[string]string{
		"boolean": "true or false", "strings": "a list of strings", "string": "a string",
		"number": "a number", "count": "a whole number from 1", "list": "a list", "object": "an object",
	}
	var wanted []string
	for _, kind := range k.takes {
		wanted = append(wanted, cmp.Or(words[kind], kind))
	}
	return strings.Join(wanted, " or ")
}
