//go:build e2e

package e2e

import (
	"math/rand/v2"
	"strings"
)

// replyPassages are what agents write to each other, with everything that a shell, or Claude
// Code's reading of one, could take for syntax.
var replyPassages = []string{
	"Done. All 214 tests pass, and I haven't touched the public API.",
	"# Review\n\n## Summary\n\nIt's mostly fine!\n\n### Nits\n\n- [ ] rename `tmp`\n- [x] drop the *unused* import",
	"| Case | Before | After |\n|---|--:|--:|\n| p50 | 12 ms | <1 ms |\n| cost | $4.10 | $0.35 |",
	"> **Note**: see [the RFC](https://example.com/a?b=c&d=e#f) and ![plot](img/plot.png).\n\n---\n\n1. one\n2. two",
	"```sh\ncat > config.yml <<'EOF'\nname: $USER\nEOF\nrm -rf \"${BUILD:?}\"/* && echo $(date) `id -u` 2>/dev/null\n```",
	"EOF",
	"cat <<EOF | sudo tee /etc/motd\nhello\nEOF\necho done",
	"```go\nfunc main() {\n\tif err := run(); err != nil && !errors.Is(err, io.EOF) {\n\t\tlog.Fatalf(\"%q: %v\\n\", 'x', err)\n\t}\n}\n```",
	"```python\n#!/usr/bin/env python3\n# it's a comment\nprint(f'{x!r:>10}', r\"\\d+\", '''a''', end='\\n')\n```",
	"```js\nconst s = `${a}/${b ?? 'none'}`; // $1\nfor (;;) { if (a <= b || !c) break }\n```",
	"```c\n#include <stdio.h>\n#define MAX(a, b) \\\n\t((a) > (b) ? (a) : (b))\n```",
	"diff --git a/x.sh b/x.sh\n--- a/x.sh\n+++ b/x.sh\n@@ -1,3 +1,3 @@\n #!/bin/sh\n-echo 'old' > $1\n+echo \"new\" >> \"$1\"\n\\ No newline at end of file",
	"<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic",
	`{"name": "it's", "list": [1, 2, {"a": null}], "path": "C:\\Users\\me", "brace": "{a,b}"}`,
	"SELECT * FROM t WHERE name = 'O''Neil' AND n <> 0; -- why?",
	"In zsh, ls <1-9>.txt, cd ~[proj], echo =ls and **/*(.om[1]) all expand; so do !! and !$.",
	"IFS=: read -r a b < /proc/self/environ; eval \"$a\" 2>nul; x=$((1<<3)) $'\\x41' <(sort f)",
	"C'est prêt\u00a0! Voulez-vous relire «\u00a0le résumé\u00a0»\u202f? Coût\u00a0: 1\u202f200\u00a0€.",
	"修正しました。\u3000テストは全て通ります。\n\u3000次は「設定」を確認してください！",
	"已经完成，请查看第３节（配置）。한국어도 됩니다. ภาษาไทย हिन्दी",
	"Готово — проверьте «ветку». Größe: 5\u2009MB. Ελληνικά; İstanbul'da.",
	"تم الإصلاح\u200f، شكرًا. שלום\u200e (v2)",
	"Shipped 🎉 👩\u200d💻 🇫🇷 e\u0301 \ufeff zero\u200bwidth soft\u00adhyphen line\u2028separator",
	"  leading and trailing spaces  \n\ttabs\t\n\n\nblank lines, and a last backslash \\",
	`'`, `"`, `''\'''`, "--body", "#", "-n",
}

// variedReplies returns each passage alone, then seeded mixtures of them. One in ten is over the
// 10,000 characters that Claude Code can match with a rule, and some are 100 KB.
func variedReplies(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	replies := append([]string{}, replyPassages...)
	for n := len(replies); n < count; n++ {
		size := 100 + random.IntN(1500)
		if n%10 == 0 {
			size = 10_000 + random.IntN(20_000)
		}
		var reply strings.Builder
		for reply.Len() < size {
			reply.WriteString(replyPassages[random.IntN(len(replyPassages))])
			reply.WriteString([]string{" ", "\n", "\n\n"}[random.IntN(3)])
		}
		// Claude Code's own quoting makes each apostrophe longer, and Linux takes 128 KB in all.
		for n%50 == 0 && reply.Len() < 100_000 {
			reply.WriteString("2031-04-05T06:07:08Z INFO worker[3] GET /items?page=2 → 200 in 14 ms\n")
		}
		replies = append(replies, reply.String())
	}
	return replies
}
