package codex

import "github.com/pelletier/go-toml/v2"

type table = map[string]any

// OfflineConfig returns a config.toml that cuts the real Codex off from the network and points it at a
// scripted model. The given settings are merged into it.
func OfflineConfig(modelURL string, settings any) ([]byte, error) {
	config := table{
		"model_provider":              "scripted",
		"model_providers":             table{"scripted": table{"name": "Scripted", "base_url": modelURL + "/v1"}},
		"analytics":                   table{"enabled": false},
		"check_for_update_on_startup": false,
		"features":                    table{"plugins": false},
		// The sandbox puts placeholders such as .git in each writable folder, and a kill leaves them.
		"sandbox_workspace_write": table{"exclude_slash_tmp": true},
	}
	text, err := toml.Marshal(settings)
	if err != nil {
		return nil, err
	}
	if err := toml.Unmarshal(text, &config); err != nil { // it adds to the tables that are there
		return nil, err
	}
	return toml.Marshal(config)
}
