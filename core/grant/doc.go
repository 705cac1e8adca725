// Package grant defines what a session may run without a prompt: one call of the probe, in literal words.
// It is the security core of the product, and has three parts that must agree to the byte.
//
//   - A [Speller] writes, for one probe and socket, the commands that sessions are handed (commands.go),
//     the permission rules that allow those commands (rules.go) and the commands of hooks (hooks.go).
//     A tool may match a rule against a command's text as written, so all of them come from here.
//   - The guard, [Judge], decides for every tool whether a command that a session wants to run is one of
//     those (guard.go). A rule's * also matches a glob or a substitution, so a rule alone cannot decide that.
//   - [ParseRule] and [ParseHook] recognize a rule or a hook in a settings file as one that some Speller
//     wrote (recognize.go).
//
// There are two command sets. The default set uses the verb socket-request, which takes a method and a
// path. The plain set has one verb for each route, such as send. The verb read is in both.
package grant
