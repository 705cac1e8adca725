package core_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/testkit"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/core/verify"
	"agentrelay.invalid/relay/screens"
	"agentrelay.invalid/relay/tui"
)

// The markers are single characters, so that no wrapping or cutting can split one.
const (
	secretMarker = "§"
	envMarker    = "¶"
)

var (
	// jsonString also takes the colon after a key.
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

	// secretPlaces are members that testkit.Settings does not make, some of which draw a finding.
	secretPlaces = []string{
		`"apiKeyHelper": "echo key"`, `"statusLine": {"type": "command", "command": "token"}`, `"cleanupPeriodDays": "wrong type"`,
		`"sandbox": {"enabled": true, "network": {"allowUnixSockets": ["/s"]}}`, `"disableAllHooks": true`, `"forceLoginMethod": "unknown"`,
	}
)

// markedSettings generates settings with a marker in every string value.
func markedSettings(t *rapid.T) string {
	text := testkit.Settings().Draw(t, "settings")
	if extra := rapid.SliceOfDistinct(rapid.SampledFrom(secretPlaces), rapid.ID).Draw(t, "extra"); len(extra) > 0 && strings.Contains(text, ":") {
		text = strings.Replace(text, "{", "{"+strings.Join(extra, ",")+",", 1)
	}
	text = strings.ReplaceAll(text, "s3cret", envMarker)
	return jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
		if strings.HasSuffix(quoted, ":") {
			return quoted
		}
		return strings.TrimSuffix(quoted, `"`) + secretMarker + `"`
	})
}

// browse returns what the wizard shows of each file's change, after some keys.
func browse(screen screens.Screen, first ...tea.KeyMsg) string {
	m := screens.NewModel(screens.NewTheme(io.Discard))
	m.Show(screen)
	m.Update(tea.WindowSizeMsg{Width: 120, Height: 200})
	for _, key := range first {
		m.Update(key)
	}
	shown := m.View()
	m.Update(tea.KeyMsg{Type: tea.KeyTab})
	return shown + m.View()
}

// planViews returns a plan as --dry-run, --yes, --json and the wizard show it.
func planViews(t *rapid.T, h host.Host, p *core.Plan) string {
	var out strings.Builder
	author := screens.Author{Host: h}
	changes := author.Changes(p, false)
	for _, screen := range []screens.Screen{author.Detected(p.Found), author.Rules(p.Grant), changes, author.Consent(p), author.Summary(p), author.Done(p, verify.Proof{}, nil)} {
		screens.NewTheme(&out).Print(screen)
	}
	testkit.Must(t, json.NewEncoder(&out).Encode(p))
	if revealed := browse(changes, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("v")}); strings.Contains(revealed, envMarker) {
		t.Fatalf("a value under env is revealed:\n%s", revealed)
	}
	return out.String() + browse(changes)
}

func TestNoViewShowsThePersonsValues(t *testing.T) {
	t.Parallel()
	testkit.Property(t, func(t *rapid.T) {
		home := testkit.MemoryTempDir(t)
		h := host.Host{Env: []string{"HOME=" + home}, OS: "linux", UID: os.Geteuid(), Executable: filepath.Join(home, "relay"), ManagedDir: filepath.Join(home, "managed")}
		file := filepath.Join(home, ".claude", "settings.json")
		testkit.Write(t, h.Executable, core.ProbeSignature)
		testkit.Write(t, file, markedSettings(t))
		var out strings.Builder
		preview := func(job core.Job) {
			p, err := job.Plan(h)
			testkit.Must(t, err)
			out.WriteString(planViews(t, h, p))
			// The input ends after the full text has been asked for, so nothing is written.
			_, _ = tui.Terminal{Host: h, In: strings.NewReader("\ne\n"), Out: &out, Plain: true}.Guide(context.Background(), job)
		}

		preview(core.Job{Operation: record.Setup})
		result, err := core.Job{Operation: record.Setup}.Apply(context.Background(), h)
		testkit.Must(t, err)
		if !result.OK() || !strings.Contains(out.String(), "claude-session-hook") {
			t.Fatalf("our own entries are not shown:\n%s", &out)
		}
		out.WriteString(planViews(t, h, result))

		switch rapid.SampledFrom([]string{"nothing", "reformat", "edit", "lose the records"}).Draw(t, "since") {
		case "reformat":
			testkit.Write(t, file, testkit.Reformat(t, testkit.Read(t, file), nil))
		case "edit":
			testkit.Write(t, file, testkit.Reformat(t, testkit.Read(t, file), func(values map[string]any) { values["model"] = "new" + secretMarker }))
		case "lose the records":
			testkit.Must(t, os.RemoveAll(filepath.Join(home, ".agent-relay-setup")))
		}
		survey, err := core.Detect(h, tool.Request{})
		testkit.Must(t, err)
		status, err := survey.Status()
		testkit.Must(t, err)
		screens.NewTheme(&out).Print(screens.Author{Host: h}.Status(status))
		testkit.Must(t, json.NewEncoder(&out).Encode([]any{status, survey.Unowned()}))
		fmt.Fprint(&out, core.Undecided(h, nil, survey.Unowned()))
		preview(core.Job{Operation: record.Uninstall, Adopt: true})

		for line := range strings.Lines(out.String()) {
			if strings.ContainsAny(line, secretMarker+envMarker) {
				t.Fatalf("a view shows a value of the person's:\n%s", line)
			}
		}
	})
}
