package disk

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// aclAttribute is where Linux keeps a file's access control list.
const aclAttribute = "system.posix_acl_access"

// systemAttributes are set by the system for each new file, and describe its bytes or its maker.
var systemAttributes = []string{"security.ima", "security.evm", "com.apple.provenance", "com.apple.macl", "com.apple.decmpfs"}

// CopyAttributes gives a new file the extended attributes of the one that it will replace.
func CopyAttributes(path string, to *os.File) error {
	wanted, err := attributes(path)
	if err != nil {
		return err
	}
	given, err := attributes(to.Name())
	if err != nil {
		return err
	}
	fd := int(to.Fd())
	if _, kept := wanted[aclAttribute]; !kept && given[aclAttribute] != nil { // inherited from the folder
		if err := unix.Fremovexattr(fd, aclAttribute); err != nil {
			return err
		}
	}
	for name, value := range wanted {
		if have, present := given[name]; present && bytes.Equal(have, value) {
			continue
		}
		if err := unix.Fsetxattr(fd, name, value, 0); err != nil {
			return fmt.Errorf("keeping the attribute %s: %w", name, err)
		}
	}
	return nil
}

func attributes(path string) (map[string][]byte, error) {
	names, err := sized(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	if errors.Is(err, unix.ENOTSUP) || IsAbsent(err) {
		return nil, nil
	}
	all := map[string][]byte{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if err == nil && name != "" && !slices.Contains(systemAttributes, name) {
			all[name], err = sized(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) })
		}
	}
	return all, err
}

// sized makes an xattr call twice: with no buffer to learn the size of the answer, and then for the answer.
func sized(call func(into []byte) (int, error)) ([]byte, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	answer := make([]byte, size)
	size, err = call(answer)
	return answer[:max(size, 0)], err
}
