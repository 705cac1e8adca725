package remote

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
	"agentrelay.invalid/relay/core/testkit"
)

func testHost(t *testing.T, env ...string) host.Host {
	return host.Host{Env: append([]string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin"}, env...), WorkDir: t.TempDir()}
}

func TestScriptGetsExactlyWhatIsSent(t *testing.T) {
	for name, command := range map[string]string{
		"plain":                     "env",
		"banner":                    `printf 'Welcome\nno newline'; echo warning >&2; env`,
		"long banner":               `head -c 200000 /dev/zero; env`,
		"joins its words, like ssh": `join() { sh -c "$*"; }; join`,
	} {
		t.Run(name, func(t *testing.T) {
			const awkward = `it's "$HOME" ! \ `
			conn, err := Via(testHost(t), command).Start(t.Context(), Exec("sh", "-c", `printf %s "$0"; head -c 6`, awkward))
			testkit.Must(t, err)
			defer conn.Close()
			_, err = io.WriteString(conn, "a\x00\r\n\xffb")
			testkit.Must(t, err)
			got, err := io.ReadAll(conn)
			if want := awkward + "a\x00\r\n\xffb"; string(got) != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for _, c := range []struct{ command, code, want string }{
		{`echo banner >&2; echo 'No such container: web' >&2; exit 1;`, CodeUnreachable, "No such container: web"},
		{`echo 'me@box: Permission denied (publickey).' >&2; exit 255;`, CodeLogin, "ssh-add"},
		{`echo 'Host key verification failed.' >&2; exit 255;`, CodeHostKey, "never accepts"},
		{`echo 'ssh: connect to host box port 22: Permission denied' >&2; exit 255;`, CodeUnreachable, "port 22"},
		{`printf 'me@jump: Permission denied (publickey).\nConnection closed by UNKNOWN port 65535' >&2; exit 255;`, CodeLogin, "me@jump"},
		{`echo 'Connection closed by UNKNOWN port 65535' >&2; exit 255;`, CodeUnreachable, "jump host"},
		{`</dev/null env`, CodeUnreachable, "docker exec -i"},
		{`printf '\033[2J' >&2; exit 1;`, CodeUnreachable, `\x1b[2J`},
	} {
		_, err := Via(testHost(t), c.command).Start(t.Context(), "cat")
		if err == nil {
			t.Fatalf("%s: no error", c.command)
		}
		failure := problem.From(err)
		told := strings.ReplaceAll(failure.Error()+failure.Hint, c.command, "")
		if failure.Code != c.code || !strings.Contains(told, c.want) {
			t.Errorf("%s: got %s, %q", c.command, failure.Code, told)
		}
	}
}

func TestLoginThatReadsInputIsNamed(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := Via(testHost(t), "cat >/dev/null; env").Start(ctx, "cat")
	if err == nil || !strings.Contains(problem.From(err).Hint, "login file") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyNeededVariablesAreKept(t *testing.T) {
	env := Via(testHost(t, "API_KEY=s3cret", "BOX=web", "SSH_AUTH_SOCK=/agent"), "docker exec -i ${BOX}").Env
	if slices.Contains(env, "API_KEY=s3cret") || !slices.Contains(env, "BOX=web") || !slices.Contains(env, "SSH_AUTH_SOCK=/agent") {
		t.Errorf("kept %q", env)
	}
}

func TestFileInPlaceOfTheMasterIsNotUsed(t *testing.T) {
	shell := Shell{Host: "box", SSH: "ssh", Master: filepath.Join(t.TempDir(), "master")}
	testkit.Must(t, os.WriteFile(shell.Master, nil, 0o600))
	if args := shell.command(shell.LoggedIn()).Args; slices.Contains(args, shell.Master) {
		t.Errorf("ran %q", args)
	}
}

func TestRenewingKeepsWhatChoseTheMachineAndFollowsTheAgent(t *testing.T) {
	shell := Via(host.Host{Env: []string{"SSH_AUTH_SOCK=/old", "BOX=web"}}, "docker exec -i $BOX")
	for _, c := range []struct{ now, want string }{
		{"BOX=db", "BOX=web SSH_AUTH_SOCK=/old"},
		{"SSH_AUTH_SOCK=/new DOCKER_HOST=there API_KEY=s3cret", "BOX=web DOCKER_HOST=there SSH_AUTH_SOCK=/new"},
	} {
		renewed, err := shell.Renewed(host.Host{Env: strings.Fields(c.now)})
		testkit.Must(t, err)
		if got := slices.Sorted(slices.Values(renewed.Env)); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("with %s: got %q", c.now, got)
		}
	}
}
