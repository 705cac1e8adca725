// Command relay-hub is the NATS server behind the links that a command such as ssh carries. It is
// a program of its own so that relay stays small for people who never link.
//
// The relay starts it with a Unix socket as its standard input, and passes each connection over
// that socket. So the hub listens nowhere, and ends with the relay.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

var version = "dev" // set with -ldflags

const usage = `relay-hub is started by relay, for links to other machines. See "relay link --help".`

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "--version":
		fmt.Printf("relay-hub %s (nats-server %s)\n", version, server.VERSION)
	case len(args) == 2 && args[0] == "serve":
		if err := serve(args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	default:
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
}

// serve returns when the relay has exited. Every write is synced, so there is nothing to shut down.
func serve(dir string) error {
	runtime.GOMAXPROCS(1) // it mostly waits, and every wake of an idle link would rouse a second thread
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil { // the hub of a relay that was killed may still be exiting
		return err
	}
	defer lock.Close()

	accounts := &accounts{}
	nats, err := server.NewServer(&server.Options{
		DontListen:                 true,
		NoSigs:                     true,
		JetStream:                  true,
		StoreDir:                   dir,
		SyncAlways:                 true,
		JetStreamMaxStore:          1 << 50, // each account has its own limit
		JetStreamMaxMemory:         1 << 20,
		MaxPayload:                 maxPayload,
		MaxSubs:                    maxSubscriptions,
		AuthTimeout:                30,
		WriteDeadline:              time.Hour, // the relay ends a connection that has gone silent
		CustomClientAuthentication: accounts,
	})
	if err != nil {
		return err
	}
	nats.SetLogger(exitOnFailedWrite{}, false, false)
	nats.Start()
	if !nats.ReadyForConnections(time.Minute) || !nats.JetStreamEnabled() {
		return errors.New("the server could not use " + dir)
	}
	return takeConnections(nats, accounts)
}
