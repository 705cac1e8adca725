package core_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/internal/testkit"
	"agentrelay.invalid/relay/core/messaging"
	"agentrelay.invalid/relay/tui"
)

// TestReleasedTypesKeepTheirShape covers what apidiff cannot: types that are aliases of internal
// ones, and JSON names. The file lists those of every release, and is only added to.
func TestReleasedTypesKeepTheirShape(t *testing.T) {
	facts := map[string]bool{}
	for _, root := range []any{
		core.Host{},
		core.Error{},
		core.Request{},
		core.Removal{},
		core.Plan{},
		core.Status{},
		core.VerifyOptions{},
		core.Proof{},
		messaging.Agent{},
		messaging.Message{},
		messaging.Receipt{},
		messaging.Draft{},
		messaging.LogPage{},
		messaging.Event{},
		messaging.Renamed{},
		tui.Job{},
	} {
		describeType(reflect.TypeOf(root), facts)
	}
	for fact := range strings.Lines(testkit.Read(t, "testdata/released-types.txt")) {
		if fact = strings.TrimSpace(fact); !facts[fact] {
			t.Errorf("no longer true: %s", fact)
		}
	}
}

func describeType(typ reflect.Type, facts map[string]bool) {
	for typ.Kind() == reflect.Slice || typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.Struct || !strings.HasPrefix(typ.PkgPath(), "agentrelay") {
		return
	}
	if typ.Comparable() {
		facts[typ.Name()+" is comparable"] = true
	}
	for method := range reflect.PointerTo(typ).Methods() {
		facts[fmt.Sprintf("%s.%s takes %d and returns %d", typ.Name(), method.Name, method.Type.NumIn()-1, method.Type.NumOut())] = true
	}
	for field := range typ.Fields() {
		if field.IsExported() {
			facts[strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", typ.Name(), field.Name, field.Type.Kind(), field.Tag))] = true
			describeType(field.Type, facts)
		}
	}
}
