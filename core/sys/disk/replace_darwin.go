package disk

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const noExecFlag = unix.MNT_NOEXEC

// Replaceable returns an error if renaming a new file over this one would fail, or lose something.
func Replaceable(path string) error {
	if hasACL(path) {
		return errors.New("it has an access control list, which an edit would lose")
	}
	return nil
}

// hasACL asks getattrlist(2), as macOS does not list access control among extended attributes.
func hasACL(path string) bool {
	name, err := unix.BytePtrFromString(path)
	if err != nil {
		return false
	}
	request := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
	var answer struct {
		size   uint32
		offset int32
		length uint32
		acl    [4096]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_GETATTRLIST, uintptr(unsafe.Pointer(name)),
		uintptr(unsafe.Pointer(&request)), uintptr(unsafe.Pointer(&answer)), unsafe.Sizeof(answer), 0, 0)
	return errno == 0 && answer.length > 0
}
