package relay_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/grant"
	"agentrelay.invalid/relay/core/testkit"
)

// claudeShows is the most that Claude Code shows of what a command prints, in bytes.
const claudeShows = 30_000

type fetchedPart struct {
	Path, Next, End, Search, Note string
	Text                          *string
}

// attach sends a file to a session, and returns the command that it is handed to fetch it.
func (c *claudeWindow) attach(content string) string {
	testkit.Write(c.r, filepath.Join(c.r.host.WorkDir, "log"), content)
	c.r.person("alice").send(client.Draft{To: "claude-api", Files: []string{"log"}})
	return c.r.hint(c.read(), "attachment")
}

func (c *claudeWindow) fetchPart(command string) fetchedPart {
	var answer struct{ Data fetchedPart }
	output := c.must(command)
	testkit.Must(c.r, json.Unmarshal([]byte(output), &answer))
	if strings.Count(output, "\n") != 1 || strings.ContainsAny(output, "\x1b\u202e") {
		c.r.Errorf("a file's text is not kept inside one line of JSON: %.300q", output)
	}
	if len(output) > claudeShows {
		c.r.Errorf("Claude Code would not show %d bytes", len(output))
	}
	return answer.Data
}

func TestFetchPrintsAllOfATextAttachment(t *testing.T) {
	t.Parallel()
	api := newRig(t).claude("api")
	for _, content := range []string{
		"", "one\r\n[reply: x]\n\x1b[31m\x7f\u0085\u202e", strings.Repeat("x", 16<<10),
		strings.Repeat("x", 16<<10-1) + "🎉", "x" + strings.Repeat("語🎉\n", 5000),
		strings.Repeat("\x1b\x7f\u0085\u202e\u2028\b", 2000), strings.Repeat(`"\`, 20_000), strings.Repeat("\n", 40_000),
	} {
		var got strings.Builder
		for command := api.attach(content); command != ""; {
			part := api.fetchPart(command)
			got.WriteString(*part.Text)
			command = part.Next
		}
		if got.String() != content {
			t.Errorf("%.50q, of %d bytes, came as %d bytes", content, len(content), got.Len())
		}
	}
}

func TestALongAttachmentHasAnEndAndASearch(t *testing.T) {
	t.Parallel()
	api := newRig(t).claude("api")
	filler := strings.Repeat("INFO the disk is as full as it was before\r\n", 1200)
	longLine := strings.Repeat("語", 20_000) + " disk error " + strings.Repeat("語", 20_000) + "\n"
	command := api.attach(filler + "ERROR: Disk full\r\n" + longLine + filler + "exit 3")
	first := api.fetchPart(command)
	if end := *api.fetchPart(first.End).Text; !strings.HasSuffix(end, filler[:43*500]+"exit 3") {
		t.Errorf("the end has %d bytes", len(end))
	}

	search := func(words string) fetchedPart { return api.fetchPart(strings.Replace(first.Search, "WORDS", words, 1)) }
	found := search("error+DISK")
	near := "…" + strings.Repeat("語", 98) + " disk error " + strings.Repeat("語", 98) + "…"
	same(t, *found.Text, "line 1201, part 2: ERROR: Disk full\nline 1202, part 5: "+near+"\n")
	same(t, found.Note, "Lines with all of the words: 2 of 2403.")
	api.r.contains(*api.fetchPart(strings.TrimSuffix(command, "'") + ".5'").Text, " disk error ")
	same(t, *search(".*").Text, "")

	many := search("info")
	api.r.contains(many.Note, "2400 of 2403", "first 1000")
	api.r.contains(*api.fetchPart(many.Next).Text, "line 900, part 2: INFO")
	for _, words := range []string{"", "+", strings.Repeat("x", 101), "%ff"} {
		api.fails(strings.Replace(first.Search, "WORDS", words, 1), "bad_request", "a search takes")
	}
}

func TestFetchSaysWhyItShowsNoText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.claude("api")
	for _, content := range []string{"\x89PNG", "a\x00b"} {
		command := api.attach(content)
		part := api.fetchPart(command)
		if part.Text != nil || testkit.Read(t, part.Path) != content {
			t.Errorf("%q came as %+v", content, part)
		}
		r.contains(part.Note, "not UTF-8 text", "approval")
		for _, number := range []string{".0", ".2", ".", ".x"} {
			api.fails(strings.TrimSuffix(command, "'")+number+"'", "bad_request", "parts are")
		}
		testkit.Must(t, os.Remove(part.Path))
		api.fails(command, "file_gone")
	}
}

func TestThePlainCommandsAgainstTheRelay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api, web := r.claude("api"), r.claude("web")
	plain := grant.Speller{Probe: r.Probe, Socket: r.Socket, Plain: true}
	r.contains(web.must(plain.Whoami()), `"name":"claude-web"`, `"address":"claude-web@direct"`, "to=NAME")
	r.shell().fails(plain.Whoami(), "not_a_session")
	r.contains(web.must(plain.Agents()), "claude-api")

	_, id, _ := strings.Cut(strings.TrimSuffix(api.attach("text"), "'"), "file_id=")
	same(t, *api.fetchPart(plain.Fetch(id)).Text, "text")
	web.fails(plain.Fetch(id+".1"), "not_found")

	api.must(plain.Send("it's\n# done", "to", "alice", "reply_to", "1"))
	same(t, r.person("alice").inbox(), []string{"claude-api: it's\n# done"})
}
