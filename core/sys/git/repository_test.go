package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agentrelay.invalid/relay/core/sys/git"
	"agentrelay.invalid/relay/core/testkit"
)

// layouts has Git itself make each kind of repository.
const layouts = `set -e
start() { git init -q "$@"; git -C "$1" commit -q --allow-empty -m first; }
tree() { git -C "$1" worktree add -q --detach "$PWD/$2"; }
start seed; mkdir seed/src; tree seed seed-fix; tree seed seed/.trees/inner; ln -s seed/src shortcut

for name in shop blog; do git clone -q --bare seed $name.git; tree $name.git $name-a; tree $name.git $name-b; done

git clone -q --bare seed wiki/.bare; echo 'gitdir: ./.bare' >wiki/.git; tree wiki wiki/main; tree wiki wiki/fix

mkdir worktrees
for name in one two; do start $name --separate-git-dir "$PWD/worktrees/$name"; tree $name $name-fix; done

start super
for name in left right; do
	git -C super -c protocol.file.allow=always submodule -q add "$PWD/seed" $name
	tree super/$name $name-fix
done

git clone -q --bare seed lost.git; tree lost.git lost; mkdir lost/src; rm -rf lost.git
mkdir plain other
`

func TestOnlyTheFoldersOfOneRepositoryAreTheSame(t *testing.T) {
	testkit.Program(t, "git")
	top := t.TempDir()
	script := exec.Command("/bin/sh", "-c", layouts)
	script.Dir = top
	script.Env = []string{
		"HOME=" + top, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.invalid",
	}
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	repositoryOf := map[string]int{}
	for i, folders := range [][]string{
		{"seed", "seed/src", "seed/.git", "seed-fix", "seed/.trees/inner", "shortcut"},
		{"shop.git", "shop-a", "shop-b"},
		{"blog.git", "blog-a", "blog-b"},
		{"wiki", "wiki/.bare", "wiki/main", "wiki/fix"},
		{"one", "one-fix"},
		{"two", "two-fix"},
		{"super"},
		{"super/left", "left-fix"},
		{"super/right", "right-fix"},
		{"lost", "lost/src"},
		{"plain"},
		{"other"},
		{"."},
	} {
		for _, folder := range folders {
			repositoryOf[folder] = i
		}
	}
	for a := range repositoryOf {
		for b := range repositoryOf {
			want := repositoryOf[a] == repositoryOf[b]
			if git.SameRepository(filepath.Join(top, a), filepath.Join(top, b)) != want {
				t.Errorf("%s and %s: want the same = %v", a, b, want)
			}
		}
	}
}
