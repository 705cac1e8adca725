package claude

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed keys.txt
var keysFile string

// key is what Claude Code requires of one value in a settings file.
type key struct {
	takes    []string // types, and allowed texts in quotes; none for a value of any kind
	required bool
	members  map[string]*key
}

var knownKeys = sync.OnceValue(func() *key {
	root := &key{members: map[string]*key{}}
	for line := range strings.Lines(keysFile) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, required := strings.CutSuffix(strings.TrimSpace(line), " required")
		fields, k := strings.Fields(line), root
		for name := range strings.SplitSeq(fields[0], ".") {
			if k.members[name] == nil {
				k.members[name] = &key{members: map[string]*key{}}
			}
			k = k.members[name]
		}
		k.takes, k.required = fields[1:], required
	}
	return root
})

// mistakes says what is wrong at or under path. It never repeats a value, which may be a secret.
func (k *key) mistakes(path string, value any) []string {
	if len(k.takes) > 0 && !slices.ContainsFunc(k.takes, func(kind string) bool { return is(value, kind) }) {
		return []string{fmt.Sprintf("%s must be %s", quote(path[1:]), k.wanted())}
	}
	var found []string
	each := k.members["*"]
	switch value := value.(type) {
	case []any:
		for i := 0; each != nil && i < len(value); i++ {
			found = append(found, each.mistakes(fmt.Sprintf("%s[%d]", path, i), value[i])...)
		}
	case map[string]any:
		names := maps.Keys(k.members)
		if each != nil {
			names = maps.Keys(value)
		}
		for _, name := range slices.Sorted(names) {
			member := cmp.Or(each, k.members[name])
			if inner, present := value[name]; present || member.required {
				found = append(found, member.mistakes(path+"."+name, inner)...)
			}
		}
	}
	return found
}

func is(value any, kind string) bool {
	switch value := value.(type) {
	case bool:
		return kind == "boolean"
	case string:
		return kind == "string" || kind == strconv.Quote(value)
	case json.Number:
		number, _ := value.Float64()
		return kind == "number" || kind == "count" && number >= 1 && number == math.Trunc(number)
	case []any:
		return kind == "list" || kind == "strings" && len(texts(value)) == len(value)
	case map[string]any:
		return kind == "object"
	}
	return kind == "null"
}

func (k *key) wanted() string {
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
