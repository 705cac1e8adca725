package tool

import (
	"slices"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
)

// Scope says whose settings a layer holds. Some settings count only in some scopes.
type Scope int

// The scopes. Their order is not their precedence, which each tool states by the order of its Layers.
const (
	NoScope        Scope = iota // a file that is read by itself, such as an extension's manifest
	SystemDefaults              // an administrator's, which the person may override
	User                        // the person's own, in a login
	Project                     // a project's
	CommandLine                 // given in the flags of one session
	Managed                     // an administrator's, which override the person's
)

// Layer is one source of a tool's JSON settings, or one value from it. It carries its path so that a
// finding can name the file to change. The zero Layer sets nothing.
type Layer struct {
	gjson.Result
	Path  string // of the file, or else the name of the variable or other source
	Scope Scope
	Err   error // why the source could not be read; the layer then sets nothing
}

// NewLayer returns the layer that holds some values.
func NewLayer(path string, scope Scope, values map[string]any) Layer {
	return Layer{Result: gjson.Parse(edit.EncodeJSON(values)), Path: path, Scope: scope}
}

// At returns the value at a gjson path, such as "permissions.allow", with the layer's path and scope.
func (l Layer) At(key string) Layer {
	l.Result = l.Get(key)
	return l
}

// IsTrue reports whether the value is JSON's true. Bool would also accept 1 and "true".
func (l Layer) IsTrue() bool { return l.Type == gjson.True }

// IsFalse reports whether the value is JSON's false, as opposed to unset.
func (l Layer) IsFalse() bool { return l.Type == gjson.False }

// Layers are the sources of a session's settings, weakest first: a later layer overrides an earlier one.
type Layers []Layer

// Strongest returns a key's value in the layer of highest precedence that has the key, or the zero Layer.
func (all Layers) Strongest(key string) Layer {
	for _, layer := range slices.Backward(all) {
		if value := layer.At(key); value.Exists() {
			return value
		}
	}
	return Layer{}
}

// Union returns the items of a list that adds up over the layers, weakest first. A value that is not
// a list counts as one item.
func (all Layers) Union(key string) (items Layers) {
	for _, layer := range all {
		for _, item := range layer.Get(key).Array() {
			items = append(items, Layer{Result: item, Path: layer.Path, Scope: layer.Scope})
		}
	}
	return items
}

// Where returns the layers that pass a test.
func (all Layers) Where(passes func(Layer) bool) Layers {
	return slices.DeleteFunc(slices.Clone(all), func(layer Layer) bool { return !passes(layer) })
}

// Only returns the layers of some scopes.
func (all Layers) Only(scopes ...Scope) Layers {
	return all.Where(func(layer Layer) bool { return slices.Contains(scopes, layer.Scope) })
}

// Unreadable returns the layers that could not be read, and so may hold any setting.
func (all Layers) Unreadable() Layers {
	return all.Where(func(layer Layer) bool { return layer.Err != nil })
}

// SettingsFormat is how a tool reads its JSON files.
type SettingsFormat struct {
	Dialect  edit.Dialect
	MaxSize  int64
	MendHint string // the hint of a syntax error
	// KeepOrder is for a tool in which the order of an object's keys matters. Without it the text is
	// encoded afresh, so that each string has one spelling and only the last of two equal keys is
	// left: a tool reads the last, and gjson would read the first.
	KeepOrder bool
}

// LenientJSON accepts every form of JSON that any of the tools does, comments and trailing commas included.
var LenientJSON = SettingsFormat{Dialect: edit.Lenient, MaxSize: 32 << 20}

// Read reads one file. If the file is absent, the layer's Err says so.
func (f SettingsFormat) Read(path string) Layer {
	data, err := disk.ReadFile(path, f.MaxSize)
	if err != nil {
		return Layer{Path: path, Err: err}
	}
	return f.Parse(path, data)
}

// ReadLayers reads the files of one scope, given weakest first, and leaves out those that are absent.
func (f SettingsFormat) ReadLayers(scope Scope, paths ...string) (all Layers) {
	for _, path := range paths {
		if layer := f.Read(path); !disk.IsAbsent(layer.Err) {
			layer.Scope = scope
			all = append(all, layer)
		}
	}
	return all
}

// Parse is Read for text that is not in a file, such as the value of a variable.
func (f SettingsFormat) Parse(path string, data []byte) Layer {
	text, err := f.Dialect.Decode(path, data, f.MendHint)
	if err != nil {
		return Layer{Path: path, Err: err}
	}
	if f.KeepOrder {
		return Layer{Result: gjson.ParseBytes(text), Path: path}
	}
	values, _ := edit.Parse(text) // Decode has checked that it is an object
	return NewLayer(path, NoScope, values)
}
