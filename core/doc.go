// Package core sets up, checks and removes the connection between coding tools and the relay.
//
// Setup, repair, disable and uninstall all take one path, and the files are named for its stages:
//
//   - detect*.go: [Detect] reads the home folder, and returns a [Survey].
//   - plan*.go: the survey and the person's answers make a [Plan]. This still only reads.
//     plan_build.go has the order of the steps, and each other file plans one thing that relay owns.
//   - apply*.go: [Plan.Apply] makes exactly the planned changes, or rolls them back.
//   - report*.go: what a plan says to the person, in the preview and again in the result.
//
// Read job.go first: a [Job] takes the whole path with no questions. [Survey.Status] is a plan that
// is never applied, and [Verify] tries the result with the real tools.
//
// The package prints nothing, and knows of its surroundings only what a [host.Host] says.
package core
