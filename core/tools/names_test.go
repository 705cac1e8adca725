package tools

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core/testkit"
)

// TestFewFilesNameATool keeps what is particular to a tool in its folder. The first two are
// named by released flags, fields and routes, and by the version 1 format.
func TestFewFilesNameATool(t *testing.T) {
	for pattern, limit := range map[string]int{`(?i)claude|opencode`: 15, `(?i)codex`: 4} {
		if files := filesNaming(t, regexp.MustCompile(pattern)); len(files) > limit {
			t.Errorf("%d files outside the tools' folders match %s, and %d may:\n%s", len(files), pattern, limit, strings.Join(files, "\n"))
		} else {
			t.Logf("%s: %q", pattern, files)
		}
	}
}

func filesNaming(t *testing.T, name *regexp.Regexp) (files []string) {
	testkit.Must(t, filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".tools" || entry.Name() == ".git" || ByID(entry.Name()) != nil):
			return fs.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && name.MatchString(withoutComments(testkit.Read(t, path))):
			files = append(files, path)
		}
		return nil
	}))
	return files
}

func withoutComments(source string) string {
	var code strings.Builder
	var words scanner.Scanner
	words.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for _, kind, word := words.Scan(); kind != token.EOF; _, kind, word = words.Scan() {
		code.WriteString(word + " ")
	}
	return code.String()
}
