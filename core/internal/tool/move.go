package tool

// Mover is a tool's state that holds paths.
type Mover interface {
	// MovePaths follows a home that was renamed or copied. Where move returns "", the path is no
	// longer this setup's, and what the state says of it is forgotten.
	MovePaths(move func(path string) string)
}

// MoveAll moves each path, and drops those that become "".
func MoveAll(paths []string, move func(string) string) (moved []string) {
	for _, path := range paths {
		if now := move(path); now != "" {
			moved = append(moved, now)
		}
	}
	return moved
}
