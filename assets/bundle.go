package assets

import (
	"path"
	"strings"
	"sync"
)

// bundles caches each bundle by its entry, since a plan asks for a file's text many times.
var bundles sync.Map

func bundle(entry string) string {
	text, cached := bundles.Load(entry)
	if !cached {
		text = join(entry)
		bundles.Store(entry, text)
	}
	return text.(string)
}

// join makes one readable file of a module and the local ones that it imports. They then
// share one scope, so their top-level names must differ, and each import must be on one line.
func join(entry string) string {
	var text strings.Builder
	included := map[string]bool{}
	var include func(name string)
	include = func(name string) {
		if included[name] {
			return
		}
		included[name] = true
		source, err := sources.ReadFile(name)
		if err != nil {
			panic(err) // the sources are embedded, so any test finds this
		}
		for line := range strings.Lines(string(source)) {
			switch imported, isLocal := localImport(line); {
			case isLocal:
				include(path.Join(path.Dir(name), imported))
			case name == entry:
				text.WriteString(line)
			default:
				text.WriteString(strings.TrimPrefix(line, "export "))
			}
		}
	}
	include(entry)
	return text.String()
}

// localImport returns the relative path that a line imports.
func localImport(line string) (string, bool) {
	_, quoted, _ := strings.Cut(line, ` from "`)
	imported, _, _ := strings.Cut(quoted, `"`)
	return imported, strings.HasPrefix(line, "import ") && strings.HasPrefix(imported, ".")
}
