package tool

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/sys/disk"
)

// layersOf writes each text to a file, named a, b and so on, and reads them as a project's.
func layersOf(t *testing.T, format SettingsFormat, texts ...string) Layers {
	t.Helper()
	folder := t.TempDir()
	paths := []string{filepath.Join(folder, "absent")}
	for i, text := range texts {
		path := filepath.Join(folder, string(rune('a'+i)))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return format.ReadLayers(Project, paths...)
}

// described spells each layer as its file's name and its JSON.
func described(all ...Layer) (texts []string) {
	for _, layer := range all {
		texts = append(texts, filepath.Base(layer.Path)+" "+layer.Raw)
	}
	return texts
}

func TestStrongestIsTheLastLayerWithTheKey(t *testing.T) {
	all := layersOf(t, LenientJSON, `{"s": {"on": true, "old": 1}, "n": 1}`, `{"s": {"on": false}, "n": null}`, `{"s": {}}`, `{"s": {"on": true}`)
	for key, want := range map[string]string{"s.on": "b false", "s.old": "a 1", "n": "b null"} {
		if got := all.Strongest(key); described(got)[0] != want || got.Scope != Project {
			t.Errorf("%s: got %+v, want %s", key, got, want)
		}
	}
	if unset := all.Strongest("unset"); unset.Exists() || unset.Path != "" || unset.IsFalse() {
		t.Errorf("a key that no layer has gives %+v", unset)
	}
}

func TestUnionKeepsEachItemsFile(t *testing.T) {
	all := layersOf(t, LenientJSON, `{"deny": ["x", "y"]}`, `{"deny": null}`, `{"deny": "z"}`)
	if got, want := described(all.Union("deny")...), []string{`a "x"`, `a "y"`, `c "z"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyKeepsTheOrder(t *testing.T) {
	all := Layers{{Path: "a", Scope: User}, {Path: "b", Scope: Project}, {Path: "c", Scope: Managed}}
	if got := described(all.Only(Managed, User)...); !slices.Equal(got, []string{"a ", "c "}) || all[1].Path != "b" {
		t.Errorf("got %q, and left %+v", got, all)
	}
}

func TestUnreadableLayersSetNothing(t *testing.T) {
	strict := SettingsFormat{Dialect: edit.Dialect{OnlyUTF8: true}, MaxSize: 20}
	all := layersOf(t, strict, "\ufeff"+`{"k": 1}`, "", `{"k": 2} // no`, `[]`, "\xff\xfe{\x00}\x00", `{"k": "far too long for the limit"}`)
	if got, want := described(all.Unreadable()...), []string{"c ", "d ", "e ", "f "}; !slices.Equal(got, want) {
		t.Errorf("the unreadable layers are %q, want %q", got, want)
	}
	if len(all) != 6 || !errors.Is(all[5].Err, disk.ErrTooLarge) || all.Strongest("k").Raw != "1" {
		t.Errorf("got %+v", all)
	}
	if absent := strict.Read(filepath.Join(t.TempDir(), "absent")); !disk.IsAbsent(absent.Err) {
		t.Errorf("an absent file gives %v", absent.Err)
	}
}

func TestTheLastOfTwoEqualKeysWins(t *testing.T) {
	const text = `{"b": {"on": true}, /* again */ "\u0062": {}, "a": 12345678901234567890,}`
	if got := LenientJSON.Parse("", []byte(text)).Raw; got != `{"a":12345678901234567890,"b":{}}` {
		t.Errorf("got %s", got)
	}
}

func TestKeepOrder(t *testing.T) {
	format := SettingsFormat{KeepOrder: true}
	if got := format.Parse("", []byte(`{"b": 1, "a": 2}`)).Get("@keys").Raw; got != `["b","a"]` {
		t.Errorf("got %s", got)
	}
}

func TestOnlyBooleansAreTrueOrFalse(t *testing.T) {
	layer := LenientJSON.Parse("", []byte(`{"true": true, "false": false, "text": "true", "one": 1, "zero": 0}`))
	for _, key := range []string{"true", "false", "text", "one", "zero", "unset"} {
		if value := layer.At(key); value.IsTrue() != (key == "true") || value.IsFalse() != (key == "false") {
			t.Errorf("%s: IsTrue is %v and IsFalse %v", key, value.IsTrue(), value.IsFalse())
		}
	}
}
