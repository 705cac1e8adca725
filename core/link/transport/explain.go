package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/sys/problem"
)

// The error codes for a failure of the person's own server.
const (
	// CodeServer is for one that may pass by itself, or that has no other code.
	CodeServer = "link_server"
	// CodeServerLogin is for a login that the server has refused. Trying it again does not help.
	CodeServerLogin = "link_server_login"
	// CodeServerAccount is for an account that lacks a permission, or may not have the link's streams.
	CodeServerAccount = "link_server_account"
)

// Explain adds a code and a hint to a failure of the person's own server.
func Explain(config link.Config, err error) error {
	if _, explained := errors.AsType[*problem.Error](err); explained || err == nil {
		return err
	}
	if _, malformed := errors.AsType[*url.Error](err); malformed { // its text quotes the password
		return problem.Coded(CodeServer, "the server's address is not a URL",
			"Write it as tls://HOST:PORT. In a password, write punctuation as in any URL, such as %2F for a slash.")
	}
	code, hint := diagnose(err)
	return &problem.Error{Code: code, Cause: fmt.Errorf("%s: %w", config.Server.Address(), err), Hint: hint}
}

func diagnose(err error) (code, hint string) {
	isAny := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, lacks := errors.AsType[accountError](err)
	switch {
	case unverified:
		return CodeServer, "If the server's certificate is your own, link with --ca FILE."
	case isAny(errNoCertificate, errCertificateRefused):
		return CodeServerLogin, "Put a certificate that the server accepts, and its key, in one PEM file, and link with --creds FILE."
	case isAny(nats.ErrAuthorization, nats.ErrAuthExpired, nats.ErrAuthRevoked, nats.ErrAccountAuthExpired, errBadCredentials):
		return CodeServerLogin, "Link with --creds FILE or with --nats tls://USER:PASSWORD@HOST, for a user that the server accepts."
	case isAny(nats.ErrSecureConnWanted):
		return CodeServer, "Turn TLS on at the server, or write its address with nats:// and leave out --ca."
	case isAny(nats.ErrPermissionViolation):
		return CodeServerAccount, "Let this user publish and subscribe to relay.>, $JS.>, $KV.>, $O.> and _INBOX.>."
	case lacks, hasCode(err, tooManyStreams, tooManyConsumers, noSuchTier, sizeRequired, sizeTooLarge, storageFull):
		return CodeServerAccount, fmt.Sprintf("Raise the account's limits, or delete what it no longer needs. "+
			"A link needs 4 streams on disk, with up to %d consumers on one.", consumersPerStream)
	case isAny(nats.ErrMaxConnectionsExceeded, nats.ErrMaxAccountConnectionsExceeded, nats.ErrMaxSubscriptionsExceeded):
		return CodeServer, "Raise that limit. Each end of a link needs one connection, with up to 20 subscriptions."
	case isAny(jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount):
		return CodeServer, "Turn JetStream on for this account, as with `nats-server --jetstream`. A server also turns it off when its disk has no room."
	case IsOverQuota(err):
		return CodeServer, "Messages wait until there is room. Give the account more storage, or delete what it no longer needs."
	case IsFull(err):
		return CodeServer, "Make room on the server's disk, and restart it."
	case isAny(errConsumerLost, errUnanswered, context.DeadlineExceeded, nats.ErrNoResponders, jetstream.ErrNoStreamResponse, jetstream.ErrStreamNotFound),
		hasCode(err, noLeader, streamOffline, messageTooLarge): // a stream may have been deleted or edited under the connection
		return CodeServer, "The link tries again by itself. If it stays down, check that the server runs JetStream, and in a cluster that most nodes run."
	}
	return CodeServer, "Check that the server runs, and that this machine can reach it."
}

// The server's codes for its refusals.
const (
	accountFull      jetstream.ErrorCode = 10002
	tooFewNodes      jetstream.ErrorCode = 10005
	noLeader         jetstream.ErrorCode = 10008
	serverFull       jetstream.ErrorCode = 10023
	tooManyConsumers jetstream.ErrorCode = 10026
	tooManyStreams   jetstream.ErrorCode = 10027
	storageFull      jetstream.ErrorCode = 10047
	createFailed     jetstream.ErrorCode = 10049
	messageTooLarge  jetstream.ErrorCode = 10054
	notClustered     jetstream.ErrorCode = 10074
	storeFailed      jetstream.ErrorCode = 10077
	sizeRequired     jetstream.ErrorCode = 10113
	streamOffline    jetstream.ErrorCode = 10118
	noSuchTier       jetstream.ErrorCode = 10120
	sizeTooLarge     jetstream.ErrorCode = 10122
)

// IsFull reports whether the server refused a write for want of room.
func IsFull(err error) bool {
	return IsOverQuota(err) || hasCode(err, storeFailed, createFailed) || errors.Is(err, errUnconfirmed)
}

// IsOverQuota is IsFull for a limit that was set. The server is sound, and takes the write once there is room.
func IsOverQuota(err error) bool {
	// A stream's own limits have no code to themselves: "maximum bytes exceeded", "maximum messages exceeded".
	streamFull := hasCode(err, storeFailed) && strings.Contains(err.Error(), "maximum ")
	return streamFull || hasCode(err, accountFull, serverFull, storageFull) || errors.Is(err, errNoRoom)
}

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}
