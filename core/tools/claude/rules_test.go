package claude

import (
	"strings"
	"testing"
)

func TestMatching(t *testing.T) {
	const request = `/bin/probe relay --path '/send?to=a' --body 'one; two'`
	for _, c := range []struct {
		rule, command string
		allows, stops bool
	}{
		{"Bash", request, true, true},
		{"Bash(*)", request, true, true},
		{"*", request, false, true},
		{"mcp__*", request, false, false},
		{"Read(*)", request, false, false},
		{"Bash()", request, false, false},
		{"Bash(*", request, false, false},
		{"Bash(:*)", request, false, false},
		{"Bash(*relay*)", request, true, true},
		{"Bash(*relay*send*two')", request, true, true},
		{"Bash(*send*relay*)", request, false, false},
		{"Bash(/bin/probe:*)", request, true, true},
		{"Bash(/bin/pro:*)", request, false, false},
		{"Bash(/bin/* relay:*)", request, false, false},
		{"Bash(/bin/probe)", request, false, false},
		{"Bash(/bin/probe *)", "/bin/probe", true, true},
		{"Bash(/bin/probe*probe)", "/bin/probe", false, false},
		{"Bash(probe *)", request, false, true},
		{"Bash(/bin/probe relay --path '/send?*)", request, true, true},
		{"Bash(/bin/probe relay --path /send?*)", request, false, true},
		{"Bash(/bin/probe -)", "/bin/probe - <<'EOF'\ntext\nEOF", true, true},
		{"Bash(*text*)", "/bin/probe - <<'EOF'\ntext\nEOF", false, false},
		{`Bash(echo 'a\*' *)`, "echo 'a*' b", true, true},
		{`Bash(echo 'a\*' *)`, "echo 'ab' b", false, false},
		{"Bash(echo *)", "echo 'never closed", true, true},
	} {
		rule, command := ParseBashRule(c.rule), NewBashCommand(c.command)
		if allows, stops := rule.Allows(command), rule.Stops(command); allows != c.allows || stops != c.stops {
			t.Errorf("%s on %q: allows %v, stops %v; want %v, %v", c.rule, c.command, allows, stops, c.allows, c.stops)
		}
	}
}

func TestOnlyMatchesItsCommandAlone(t *testing.T) {
	for _, line := range []string{`p '$(a)' 'it'\''s'`, "p 'a\nb'", `p /a\ b`, `p "a\\b"`} {
		rule := ParseBashRule(ruleForOnly(NewBashCommand(line)))
		if !rule.Allows(NewBashCommand(line)) || rule.Allows(NewBashCommand(line+" more")) {
			t.Errorf("%s does not match exactly %q", ruleForOnly(NewBashCommand(line)), line)
		}
	}
}

func BenchmarkManyStars(b *testing.B) {
	rule, command := ParseBashRule("Bash("+strings.Repeat("*a", 1000)+"b)"), NewBashCommand(strings.Repeat("a", 5000))
	for b.Loop() {
		rule.Stops(command)
	}
}
