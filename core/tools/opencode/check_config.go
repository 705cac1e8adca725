package opencode

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"agentrelay.invalid/relay/core/files/edit"
	"agentrelay.invalid/relay/core/files/ownfile"
	"agentrelay.invalid/relay/core/sys/disk"
)

// document is one file or variable of settings. One that cannot be read is empty: the tool itself says so at its start.
type document struct {
	gjson.Result
	path string
}

// config is all that one version reads.
type config struct {
	version2  bool
	documents []document // weakest first
	folders   []string   // that can hold agents
}

func (s Checker) read(version2 bool) config {
	places := s.Locate(s.Host, s.Folder, version2)
	if extra := s.Host.PathFrom(s.Variable("CONFIG_DIR")); extra != "" {
		places.Stronger = append(places.Stronger, Within([]string{extra}, s.Files()...)...)
		places.Folders = append(places.Folders, extra)
	}
	c := config{version2: version2, folders: places.Folders}
	for _, path := range slices.Concat(places.InFolder, places.Unranked, places.Stronger) {
		c.documents = append(c.documents, readDocument(path))
	}
	inline, permission := s.Variable("CONFIG_CONTENT"), s.Variable("PERMISSION")
	c.documents = append(c.documents, parseDocument(inline, []byte(s.Host.Getenv(inline))))
	if rules := s.Host.Getenv(permission); rules != "" && !version2 {
		c.documents = append(c.documents, parseDocument(permission, []byte(`{"permission":`+rules+`}`)))
	}
	return c
}

// strongest returns a setting from the strongest document that has it.
func (c config) strongest(setting string) (found document) {
	for _, d := range c.documents {
		if value := d.Get(setting); value.Exists() {
			found = document{value, d.path}
		}
	}
	return found
}

func readDocument(path string) document {
	data, _ := disk.ReadFile(path, ownfile.MaxSize)
	return parseDocument(path, data)
}

func parseDocument(path string, data []byte) document {
	text, _ := edit.Lenient.Decode(path, data, "")
	return document{gjson.ParseBytes(text), path}
}

// readAgent returns the settings at the top of an agent's Markdown file.
func readAgent(path string) document {
	data, _ := disk.ReadFile(path, ownfile.MaxSize)
	rest, opens := strings.CutPrefix(string(data), "---")
	header, _, _ := strings.Cut(rest, "\n---")
	var root yaml.Node
	if !opens || yaml.Unmarshal([]byte(header), &root) != nil || len(root.Content) == 0 {
		return document{path: path}
	}
	return document{gjson.Parse(asJSON(root.Content[0])), path}
}

// asJSON keeps the order of members, which decides between rules and which a map would lose.
func asJSON(node *yaml.Node) string {
	var parts []string
	for _, child := range node.Content {
		parts = append(parts, asJSON(child))
	}
	switch {
	case node.Kind == yaml.SequenceNode:
		return "[" + strings.Join(parts, ",") + "]"
	case node.Kind == yaml.MappingNode:
		var members []string
		for pair := range slices.Chunk(parts, 2) {
			members = append(members, strings.Join(pair, ":"))
		}
		return "{" + strings.Join(members, ",") + "}"
	case node.Tag == "!!bool":
		return strings.ToLower(node.Value)
	}
	quoted, _ := json.Marshal(node.Value) // a string always encodes
	return string(quoted)
}
