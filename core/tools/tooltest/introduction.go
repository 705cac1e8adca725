package tooltest

import (
	"unicode/utf8"

	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/relay/frame"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools"
	"agentrelay.invalid/relay/core/tools/tool"
)

// maxIntroduction is in characters, for a home folder whose path has 10. Every request of every session pays for it.
const maxIntroduction = 900

func (s Subject) shortIntroduction(h *Home) {
	subject := tools.ByID(s.ID)
	env := tool.Env{Host: host.Host{Env: []string{"HOME=/Users/sam"}}}
	folder := host.FolderOf(env.Host)
	speller := grant.Speller{Probe: host.ProbeIn(string(folder)), Socket: folder.Socket(501)}
	if respeller, ok := subject.(tool.Respeller); ok {
		speller = respeller.Respell(env, speller)
	}
	if text := frame.Introduction(speller, s.ID+"-shop", subject.Info()); utf8.RuneCountInString(text) > maxIntroduction {
		h.Errorf("it has %d characters:\n%s", utf8.RuneCountInString(text), text)
	}
}
