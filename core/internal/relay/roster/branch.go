package roster

import "agentrelay.invalid/relay/core/internal/checkout"

func branchOf(folder string) string { return checkout.Branch(folder) }
