package daemon

import (
	"bytes"
	"errors"
	"io"
	"os"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/record"
	"agentrelay.invalid/relay/core/relay/store"
	"agentrelay.invalid/relay/core/sys/disk"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/sys/problem"
)

// StoreCheck is the result of reading the whole of a store while no relay runs.
type StoreCheck struct {
	InUse        bool           // a process has the store open, so nothing else is known
	Failure      *problem.Error // why a relay could not use the store, with one of api's codes
	PagerIsSet   bool           // the person has set a notify command
	PagerFailure string         // why that command's latest run failed
}

// CheckStore reads the store as the next relay would. Like every function in this file, it starts
// no relay, writes nothing in the folder, and works on a store that has not been migrated.
func CheckStore(folder host.Folder) StoreCheck {
	if store.InUse(folder) {
		return StoreCheck{InUse: true}
	}
	if err := store.Verify(folder); err != nil {
		failure := problem.From(err)
		if failure.Code == api.CodeStoreBusy || failure.Code == api.CodeStoreReplaced {
			return StoreCheck{InUse: true}
		}
		return StoreCheck{Failure: failure}
	}
	overview, _ := store.ReadOverview(folder) // a pager's state that cannot be read counts as none
	return StoreCheck{PagerIsSet: overview.Pager.Command != "", PagerFailure: overview.Pager.Failure}
}

// StoredApprovals returns what waits for approval in a store that no relay has open.
func StoredApprovals(folder host.Folder) (api.Approvals, error) {
	overview, err := store.ReadOverview(folder)
	return overview.Approvals, err
}

// Stored returns the number of messages, and the paths of the store and its attachments in an
// order in which they can be removed. A file that is not known to be our store has no paths.
// If a relay runs, it is asked for the number.
func Stored(folder host.Folder) (messages int, paths []string, err error) {
	paths, listErr := store.Paths(folder)
	if relay, running := Find(folder); running {
		messages, err = relay.count()
		return messages, paths, errors.Join(listErr, err)
	}
	messages, err = store.Count(folder)
	if err == nil {
		return messages, paths, listErr
	}
	if code := problem.From(err).Code; (code == api.CodeStoreDamaged || code == api.CodeStoreBusy) && resemblesStore(folder.Messages()) {
		return 0, paths, err
	}
	return 0, nil, err
}

// HasKeptMessages reports whether a folder has a store that an uninstall has kept, or has yet to delete.
func HasKeptMessages(folder host.Folder) bool {
	stored, err := record.Load(folder)
	return (disk.IsAbsent(err) || err == nil && stored.Unfinished == record.Uninstall) && store.Exists(folder)
}

// StoreSize returns the bytes that the store and its attachments take, as far as they can be listed.
func StoreSize(folder host.Folder) (size int64) {
	paths, _ := store.Paths(folder)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// SetAsideFile is a file that a repair moved out of the store's place.
type SetAsideFile struct {
	Path    string
	IsStore bool // if not, it may be a file of the person's, and must not be deleted
}

// SetAsideFiles lists the files that repairs have set aside.
func SetAsideFiles(folder host.Folder) (all []SetAsideFile) {
	for _, path := range store.SetAside(folder) {
		all = append(all, SetAsideFile{path, resemblesStore(path)})
	}
	return all
}

// NextAsidePath returns the name to which a repair should move a damaged store.
func NextAsidePath(folder host.Folder) string { return store.AsidePath(folder) }

// resemblesStore reports whether a file begins as a store does, even a truncated or zeroed one:
// with the number of bbolt's first page, which is 0.
func resemblesStore(path string) bool {
	file, _, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 8))
	return err == nil && len(bytes.Trim(start, "\x00")) == 0
}
