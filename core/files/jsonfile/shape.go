package jsonfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
)

// checkShape refuses a file in which a list or object on the way to an entry has the wrong type
// or is repeated. We would edit the first of two, while the tool reads the last.
func (f *onDisk) checkShape(entries []Entry) error {
	for _, list := range f.Lists {
		entries = append(slices.Clip(entries), Entry{Kind: Rule, Path: list})
	}
	return f.checkObject(gjson.ParseBytes(f.text), "", entries)
}

func (f *onDisk) checkObject(object gjson.Result, prefix string, entries []Entry) (err error) {
	seen := map[string]bool{}
	object.ForEach(func(key, value gjson.Result) bool {
		name := prefix + key.Str
		isList := slices.ContainsFunc(entries, func(e Entry) bool { return e.Path == name && (e.Kind == Hook || e.Kind == Rule) })
		isObject := slices.ContainsFunc(entries, func(e Entry) bool { return strings.HasPrefix(e.Path, name+".") })
		switch {
		case !isList && !isObject || strings.Contains(key.Str, "."):
		case seen[name]:
			err = edit.ErrorAt(f.path(), f.text, key.Index, fmt.Sprintf("%q is present twice", name),
				f.Tool.Title+" reads only the last. Merge the two, then run the command again.")
		case isList && !value.IsArray():
			err = edit.ErrorAt(f.path(), f.text, value.Index, fmt.Sprintf("%q has the wrong type: it must be a list", name), f.mendHint())
		case isObject && !value.IsObject():
			err = edit.ErrorAt(f.path(), f.text, value.Index, fmt.Sprintf("%q has the wrong type: it must be an object", name), f.mendHint())
		case isObject:
			err = f.checkObject(value, name+".", entries)
		}
		seen[name] = true
		return err == nil
	})
	return err
}
