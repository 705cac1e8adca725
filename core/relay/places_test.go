package relay_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/client"
	"agentrelay.invalid/relay/core/testkit"
)

// in returns the person as they are when their command runs in a folder under the home.
func (p person) in(folder string) person {
	h := p.r.host
	h.WorkDir = filepath.Join(h.Home(), folder)
	client, err := client.Connect(h, "alice")
	testkit.Must(p.r, err)
	return person{client, p.r}
}

func TestAddressesByPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for path, content := range map[string]string{
		"shop/.git/worktrees/cart/HEAD": "ref: refs/heads/cart\n", "shop/.git/worktrees/cart/commondir": "../..\n",
		"shop/src/a.go": "", "shop/web/a.js": "",
		"cart/.git": "gitdir: ../shop/.git/worktrees/cart\n", "cart/deep/a.go": "", "blog/.git/HEAD": "", "plain/a": "",
	} {
		testkit.Write(t, filepath.Join(r.host.Home(), path), content)
	}
	testkit.Must(t, os.Symlink("cart/deep", filepath.Join(r.host.Home(), "link")))
	shop, alice := r.claude("shop"), r.person("alice")
	r.claude("cart")
	r.claude("blog")

	for folder, want := range map[string]string{"shop/src": "claude-shop", "cart/deep": "claude-cart", "link": "claude-cart"} {
		same(t, alice.in(folder).dm(".", "hi").To, []string{want})
		names, err := alice.in(folder).Recipients(t.Context(), "@repo")
		testkit.Must(t, err)
		same(t, names, []string{"claude-cart", "claude-shop"})
	}
	r.contains(shop.must(r.Post("/send?to=@repo", "main moved")), `"to":["claude-cart"]`)
	for list, want := range map[string][]string{"@repo": {"claude-cart", "claude-shop"}, "claude-blog,.": {"claude-blog", "claude-shop"}} {
		for _, brake := range []func(context.Context, string) ([]string, error){alice.in("shop").Pause, alice.in("shop").Resume} {
			names, err := brake(t.Context(), list)
			testkit.Must(t, err)
			same(t, slices.Sorted(slices.Values(names)), want)
		}
	}
	_, typo := alice.Pause(t.Context(), "claude-shop,typo")
	r.refused(typo, "nobody is called @typo")
	same(t, r.listed("claude-shop").Paused, false)
	testkit.Must(t, alice.in("shop").Log(t.Context(), client.LogQuery{With: "alice", Other: "."}, func(page api.LogPage) error {
		same(t, len(page.Messages), 1)
		return nil
	}))
	r.refused(alice.in("plain").try(client.Draft{To: ".", Text: "hi"}), "no session runs in")
	_, err := alice.in("plain").Recipients(t.Context(), "@repo")
	r.refused(err, "no session")
	r.claude("shop/web")
	r.refused(alice.in("shop").try(client.Draft{To: ".", Text: "hi"}), "2 sessions", "claude-shop in", "claude-web in")
}

func TestARolePassesToTheNextSessionInItsPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, alice := r.claude("api"), r.person("alice")
	testkit.Must(t, alice.rename("claude-api", "writer"))
	alice.dm("writer", "for the first alone")
	second := r.claude("api")
	r.agents()
	first.kill()
	r.refused(alice.try(client.Draft{To: "writer", Text: "now"}), "has ended", "Its folder now has @claude-api-2")
	second.kill()
	wait := alice.ask(client.Draft{To: "writer", Text: "for tomorrow", Later: true})
	r.claude("web")
	same(t, r.listed("writer").Status, "ended")

	heir := r.claude("api")
	message := heir.read()
	r.contains(message, "to @writer", "\nfor tomorrow\n")
	heir.must(r.reply(message, "done"))
	same(t, wait.ends().Reply.Text, "done")
	same(t, r.statesInLog(), "ended replied read")

	testkit.Must(t, alice.rename("writer", "claude-api"))
	heir.kill()
	r.claude("api")
	same(t, r.names(), "claude-api claude-web alice")
}
