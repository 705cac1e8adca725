package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
)

// ErrDangling is returned for a symlink that leads nowhere, or round in a loop.
var ErrDangling = errors.New("a symlink that leads to no file (dangling, or a loop)")

// View caches what a planner reads, so that it gets one consistent answer for each path. Changed
// tells later whether any of those answers is out of date. The zero value is ready to use.
type View struct {
	states   map[query]answer[State]
	resolved map[string]answer[string]
}

type query struct {
	path    string
	limit   int64 // negative: no content
	stamped bool  // a stamp in place of the content
}

type answer[T any] struct {
	value T
	err   error
}

// Load is the package's Load, cached.
func (v *View) Load(path string, limit int64) (State, error) {
	return remember(&v.states, query{path: path, limit: limit}, query.ask)
}

// Stamp is Load for a large file: the state tells when the file has changed, but holds no bytes.
func (v *View) Stamp(path string) (State, error) {
	return remember(&v.states, query{path: path, stamped: true}, query.ask)
}

// Kind says what is at path. What cannot be examined is Other.
func (v *View) Kind(path string) Kind {
	state, err := v.Load(path, -1)
	if err != nil {
		return Other
	}
	return state.Kind
}

// Resolve follows every symlink in path. The end of the path need not exist yet.
func (v *View) Resolve(path string) (string, error) { return remember(&v.resolved, path, resolve) }

// Missing lists dir and the folders above it that do not exist, outermost first.
func (v *View) Missing(dir string) []string {
	if v.Kind(dir) != Absent {
		return nil
	}
	return append(v.Missing(filepath.Dir(dir)), dir)
}

// Changed returns a path whose answer would be different now, or "".
func (v *View) Changed() string {
	for q, then := range v.states {
		if now, err := q.ask(); (err == nil) != (then.err == nil) || !now.Same(then.value) {
			return q.path
		}
	}
	for path, then := range v.resolved {
		if now, _ := resolve(path); now != then.value {
			return path
		}
	}
	return ""
}

func (q query) ask() (State, error) {
	switch {
	case q.stamped:
		return stamped(q.path)
	case q.limit < 0:
		return Stat(q.path)
	}
	return Load(q.path, q.limit)
}

// remember returns the cached answer for a key, and calls ask the first time.
func remember[K comparable, T any](cache *map[K]answer[T], key K, ask func(K) (T, error)) (T, error) {
	known, ok := (*cache)[key]
	if !ok {
		if *cache == nil {
			*cache = map[K]answer[T]{}
		}
		known.value, known.err = ask(key)
		(*cache)[key] = known
	}
	return known.value, known.err
}

func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil || errors.Is(err, fs.ErrPermission) {
		return resolved, err
	}
	if state, _ := Stat(path); state.Kind == Symlink {
		return "", ErrDangling
	}
	parent, err := resolve(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	return filepath.Join(parent, filepath.Base(path)), nil
}
