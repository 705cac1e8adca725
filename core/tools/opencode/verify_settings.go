package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/tools/tool"
)

// The keys that decide which commands run. No other is copied, so that no plugin, server or
// provider of the person's is used.
var (
	topKeys    = []string{"permission", "permissions", "tools", "default_agent", "shell"}
	agentLists = []string{"agent", "agents", "mode"}
	agentKeys  = []string{"permission", "permissions", "tools", "mode", "disable", "disabled"}
)

// permissions is what one settings file says about permissions. The members stay JSON text, since the
// order of rules matters.
type permissions struct {
	path    string
	members []string
}

// readSettings reads what a session in the working folder would, and notes what cannot be copied.
// It returns the files in the config folder, and those that outrank them, weakest first.
func (s familyTrial) readSettings(version2 bool) (inFolder, stronger []permissions, err error) {
	h := s.Host
	places := s.locate(h, s.Folder, version2)
	if extra := h.PathFrom(s.variable("CONFIG_DIR")); extra != "" {
		s.Limits.Untried(extra, "The settings and plugins in "+s.variable("CONFIG_DIR")+" were not carried over.")
	}

	format := settingsFormat
	format.MendHint = "Mend it, then run the command again."
	if inFolder, err = s.permissionsInEach(format.ReadLayers(tool.NoScope, places.InFolder...)); err != nil {
		return nil, nil, err
	}
	if stronger, err = s.permissionsInEach(format.ReadLayers(tool.NoScope, places.Stronger...)); err != nil {
		return nil, nil, err
	}
	variable := s.variable("CONFIG_CONTENT")
	inline, err := s.permissionsIn(format.Parse(variable, []byte(h.Getenv(variable))))
	if err != nil {
		return nil, nil, err
	}
	stronger = slices.DeleteFunc(append(stronger, inline), func(l permissions) bool { return len(l.members) == 0 })

	s.noteExisting(places.Unranked, "These settings were not carried over.")
	s.notePluginsAndAgent(places.Folders, s.defaultAgent(slices.Concat(inFolder, stronger)))
	return inFolder, stronger, nil
}

func (s familyTrial) permissionsInEach(files tool.Layers) ([]permissions, error) {
	var all []permissions
	for _, file := range files {
		kept, err := s.permissionsIn(file)
		if err != nil {
			return nil, err
		}
		all = append(all, kept)
	}
	return all, nil
}

// permissionsIn returns the part of a settings file that is copied, and adds a limit for whatever else in
// the file could change a row.
func (s familyTrial) permissionsIn(source tool.Layer) (permissions, error) {
	path, file := source.Path, source.Result
	switch err := source.Err; {
	case err != nil && problem.From(err).Hint == "":
		return permissions{}, problem.New(path, err, "Make it a file that you can read, then run the command again.")
	case err != nil:
		return permissions{}, err
	}
	// This reading keeps only the last of two equal keys, as the tool does. It is not for copying, since it
	// loses the order of rules.
	values := tool.LenientJSON.Parse(path, []byte(file.Raw))
	if len(values.Get("plugin").Array())+len(values.Get("plugins").Array()) > 0 {
		s.Limits.Untried(path, "The plugins that are listed here were not loaded, and may allow or stop a command.")
	}
	for _, setting := range s.Switches {
		if values.Get(setting).Bool() {
			s.Limits.Untried(path, "The setting "+setting+" was not carried over, and may stop a command.")
		}
	}
	members := pick(file, topKeys)
	for _, list := range agentLists {
		var agents []string
		for name, agent := range last(file, list).ForEach {
			if kept := pick(agent, agentKeys); len(kept) > 0 {
				agents = append(agents, name.Raw+":"+object(kept))
			}
		}
		if len(agents) > 0 {
			members = append(members, quote(list)+":"+object(agents))
		}
	}
	if text := object(members); strings.Contains(text, "{env:") || strings.Contains(text, "{file:") {
		s.Limits.Untried(path, "These permissions were not carried over, since they take text from a variable or a file.")
		return permissions{path: path}, nil
	}
	s.noteUnmoved(path, object(members))
	return permissions{path, members}, nil
}

// last returns the member that the tool reads, where an object has several of one name.
func last(in gjson.Result, name string) (found gjson.Result) {
	for key, value := range in.ForEach {
		if key.Str == name {
			found = value
		}
	}
	return found
}

// pick returns an object's members that have one of the names, in their order.
func pick(from gjson.Result, names []string) []string {
	var members []string
	for name, value := range from.ForEach {
		if slices.Contains(names, name.Str) {
			members = append(members, name.Raw+":"+value.Raw)
		}
	}
	return members
}

func (s familyTrial) defaultAgent(layers []permissions) string {
	name := s.Agent
	for _, l := range layers {
		name = cmp.Or(last(gjson.Parse(object(l.members)), "default_agent").Str, name)
	}
	return name
}

// notePluginsAndAgent notes the other plugins in some folders, and a file that describes the default agent.
func (s familyTrial) notePluginsAndAgent(folders []string, agent string) {
	for _, folder := range folders {
		for _, path := range slices.Concat(disk.List(filepath.Join(folder, "plugins")), disk.List(filepath.Join(folder, "plugin"))) {
			if kind := filepath.Ext(path); (kind == ".js" || kind == ".ts") && path != filepath.Join(s.Folder, ourPlugin) {
				s.Limits.Untried(path, "This plugin was not loaded, and may allow or stop a command.")
			}
		}
		s.noteExisting(agentFiles(folder, agent), "This agent's permissions were not carried over.")
	}
}

func (s familyTrial) noteExisting(paths []string, cause string) {
	for _, path := range paths {
		if disk.Exists(path) {
			s.Limits.Untried(path, cause)
		}
	}
}
