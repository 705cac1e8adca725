package disk

import (
	"io/fs"
	"os"
)

// Unchanged reports whether two looks found one file, with no write between them. A look that
// found nothing is nil, and matches no other.
func Unchanged(then, now fs.FileInfo) bool {
	return os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}
