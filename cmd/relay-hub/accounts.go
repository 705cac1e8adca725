package main

import (
	"crypto/subtle"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
)

// Limits on what the far end of one link can make the hub hold.
const (
	maxPayload       = 4 << 20
	maxSubscriptions = 100
	maxStored        = 1 << 30
)

var limits = map[string]server.JetStreamAccountLimits{"": {
	MaxStore: maxStored, MaxStreams: 4, MaxConsumers: 16, MaxAckPending: -1, MemoryMaxStreamBytes: -1, StoreMaxStreamBytes: -1,
}}

// mayPublish is all that a link's client needs. It leaves out restoring a stream, which unpacks
// an archive, and everything else that manages the server.
var mayPublish = []string{
	"relay.>", "$KV.>", "$O.>", "$JS.ACK.>", "$JS.FC.>", "$JS.API.INFO", "$JS.API.DIRECT.GET.>", "$JS.API.CONSUMER.>",
	"$JS.API.STREAM.CREATE.*", "$JS.API.STREAM.UPDATE.*", "$JS.API.STREAM.INFO.*", "$JS.API.STREAM.PURGE.*",
	"$JS.API.STREAM.DELETE.*", "$JS.API.STREAM.MSG.GET.*",
}

// accounts gives each link an account of its own, which no other can see.
type accounts struct {
	logins sync.Map // of login, by the link's id
}

var _ server.Authentication = (*accounts)(nil)

type login struct {
	password string
	account  *server.Account
}

func (a *accounts) add(nats *server.Server, id, password string) error {
	account, _ := nats.LookupOrRegisterAccount(id)
	if !account.JetStreamEnabled() {
		if err := account.EnableJetStream(limits, nil); err != nil {
			return err
		}
	}
	a.logins.Store(id, login{password, account})
	return nil
}

// Check implements server.Authentication.
func (a *accounts) Check(client server.ClientAuthentication) bool {
	given := client.GetOpts()
	found, _ := a.logins.Load(given.Username)
	known, ok := found.(login)
	if !ok || subtle.ConstantTimeCompare([]byte(given.Password), []byte(known.password)) != 1 {
		return false
	}
	client.RegisterUser(&server.User{
		Username:    given.Username,
		Account:     known.account,
		Permissions: &server.Permissions{Publish: &server.SubjectPermission{Allow: mayPublish}},
	})
	return true
}
