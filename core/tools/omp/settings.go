package omp

import (
	"go.yaml.in/yaml/v3"

	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
)

// settingsFiles are oh-my-pi's settings, weakest first. They are not tool.Layers, since they are YAML,
// and not every YAML document can be written as JSON.
type settingsFiles []settingsFile

type settingsFile struct {
	path   string
	values any
}

// readSettings takes a file that cannot be read as empty: oh-my-pi itself says so at its start.
func readSettings(paths ...string) (files settingsFiles) {
	for _, path := range paths {
		data, _ := disk.ReadFile(path, ownfile.MaxSize)
		var values any
		if yaml.Unmarshal(data, &values) == nil {
			files = append(files, settingsFile{path, values})
		}
	}
	return files
}

// setting returns a nested value from the strongest file that has it, and that file.
func setting[T any](files settingsFiles, keys ...string) (value T, path string) {
	for _, file := range files {
		at := file.values
		for _, key := range keys {
			group, _ := at.(map[string]any)
			at = group[key]
		}
		if found, ok := at.(T); ok {
			value, path = found, file.path
		}
	}
	return value, path
}
