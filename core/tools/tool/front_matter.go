package tool

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// ParseFrontMatter returns the YAML settings at the top of a Markdown file, such as an agent's or a skill's.
// If that is not valid YAML, the layer sets nothing. An alias counts as null.
func ParseFrontMatter(path string, data []byte) Layer {
	rest, opens := strings.CutPrefix(strings.TrimPrefix(string(data), "\uFEFF"), "---")
	header, _, _ := strings.Cut(rest, "\n---")
	var root yaml.Node
	if !opens || yaml.Unmarshal([]byte(header), &root) != nil || len(root.Content) == 0 {
		return Layer{Path: path}
	}
	return Layer{Result: gjson.Parse(yamlAsJSON(root.Content[0])), Path: path}
}

// yamlAsJSON keeps the order of keys, which decides between rules and which a map would lose.
func yamlAsJSON(node *yaml.Node) string {
	var parts []string
	for _, child := range node.Content {
		parts = append(parts, yamlAsJSON(child))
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
	case node.Kind == yaml.AliasNode:
		return "null"
	case node.Tag == "!!bool":
		return strings.ToLower(node.Value)
	}
	quoted, _ := json.Marshal(node.Value) // a string always encodes
	return string(quoted)
}
