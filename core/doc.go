// Package core sets up, checks and removes the connection between coding agents and Agent Relay.
//
// Data takes one path: [Detect] makes a [Survey]; the survey makes a [Plan]; the plan is shown
// and then applied. Setup, repair, disable and uninstall are all plans. The package prints
// nothing, and knows of its surroundings only what the [Host] says.
package core
