package transport

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/nats-io/nkeys"
)

// errNotGenuine is for what the other end did not seal, or sealed for another purpose.
var errNotGenuine = errors.New("it was not sealed by the other end")

// sealer encrypts and authenticates what crosses a link, so that the server can neither read nor
// forge it. Both directions share one secret, so each value is sealed together with its purpose,
// which is the subject or key it is stored under. The server then cannot move a value to another
// subject, or send it back to its writer.
type sealer struct {
	keys nkeys.KeyPair
	peer string
}

func (s sealer) seal(purpose string, content []byte) ([]byte, error) {
	return s.keys.Seal(append(content, "\x00"+purpose...), s.peer)
}

func (s sealer) open(purpose string, sealed []byte) ([]byte, error) {
	opened, err := s.keys.Open(sealed, s.peer)
	content, fits := bytes.CutSuffix(opened, []byte("\x00"+purpose))
	if err != nil || !fits {
		return nil, errNotGenuine
	}
	return content, nil
}

func (s sealer) sealJSON(purpose string, value any) ([]byte, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return s.seal(purpose, content)
}

func (s sealer) openJSON(purpose string, sealed []byte, into any) error {
	content, err := s.open(purpose, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
