package relay

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/sys/problem"
)

// call is a request whose query has been checked. Which of view and caller are set depends on what
// its route needs.
type call struct {
	*http.Request
	query  url.Values
	claim  claim
	view   roster.View
	caller roster.Agent
	label  string // what a script in the caller's session gave with --as
}

// serve checks the query, works out who is calling as far as the route needs, and runs its handler.
func (s *server) serve(route route, r *http.Request) (_ any, err error) {
	c := call{Request: r, claim: claimOf(r)}
	if route.needs == needsNothing {
		return route.handle(s, c)
	}
	if c.query, err = checkQuery(r, strings.Fields(route.parameters)); err != nil {
		return nil, err
	}
	var afresh []string
	if route.needs == needsNewScan {
		afresh = []string{r.PathValue("tool")}
	}
	if c.view, err = s.Roster.Look(afresh...); err != nil {
		return nil, problem.From(err)
	}
	if route.needs == needsSender {
		c.caller, c.label, err = c.claim.identifySender(s.Roster, c.view)
	} else if route.needs >= needsIdentity {
		c.caller, err = c.claim.identify(s.Roster, c.view)
	}
	if err != nil {
		return nil, err
	}
	if route.needs == needsPerson && c.caller.IsSession() {
		return nil, problem.Refuse(http.StatusForbidden, "not_a_person", "Run it in a terminal of your own.",
			"only a person may do that, and this command runs inside the session @%s", c.caller.Name)
	}
	if (route.needs == needsJoined || route.needs == needsSender) && !c.caller.IsSession() {
		if c.caller, err = s.Roster.Visit(c.caller); err != nil {
			return nil, err
		}
	}
	s.followPerson(c)
	if err := s.resolveHere(c); err != nil {
		return nil, err
	}
	return route.handle(s, c)
}

// resolveHere puts a session's name in the place of each "." in the query's addresses.
func (s *server) resolveHere(c call) error {
	for _, parameter := range addressParameters {
		list := api.SplitAddresses(c.query.Get(parameter))
		at := slices.Index(list, api.Here)
		if at < 0 {
			continue
		}
		v, err := s.Roster.LookAfresh()
		if err != nil {
			return err
		}
		if list[at], err = v.NameInWorktree(cmp.Or(c.claim.Folder, c.caller.CurrentFolder())); err != nil {
			return err
		}
		c.query.Set(parameter, strings.Join(list, ","))
	}
	return nil
}

// The parameters that hold addresses, a whole number or a time, in whichever route.
var (
	addressParameters = []string{"to", "from", "name", "with", "other"}
	numberParameters  = []string{"reply_to", "thread_id", "later", "ask", "progress", "fyi", "id", "after", "before", "limit", "always"}
	timeParameters    = []string{"since", "until"}
)

func checkQuery(r *http.Request, parameters []string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, problem.BadRequest("the query is malformed: %v", err)
	}
	for name, values := range query {
		switch {
		case !slices.Contains(parameters, name):
			return nil, problem.BadRequest("%s takes no %.40q; it takes %q", r.URL.Path, name, parameters)
		case len(values) > 1:
			return nil, problem.BadRequest("%s is given twice", name)
		case slices.Contains(numberParameters, name):
			if _, err := strconv.ParseUint(values[0], 10, 63); err != nil {
				return nil, problem.BadRequest("%s must be a number", name)
			}
		case slices.Contains(timeParameters, name):
			if _, err := time.Parse(time.RFC3339Nano, values[0]); err != nil {
				return nil, problem.BadRequest("%s must be a time in RFC 3339 form", name)
			}
		}
	}
	return query, nil
}

// number returns one of the numbers, or 0 if it was not given.
func (c call) number(name string) uint64 {
	value, _ := strconv.ParseUint(c.query.Get(name), 10, 63)
	return value
}

// time returns one of the times, or the zero time if it was not given.
func (c call) time(name string) time.Time {
	value, _ := time.Parse(time.RFC3339Nano, c.query.Get(name))
	return value
}

func (c call) decode(into any) error {
	if err := json.NewDecoder(http.MaxBytesReader(nil, c.Body, api.MaxText)).Decode(into); err != nil {
		return problem.BadRequest("the body is not the JSON that %s takes: %v", c.URL.Path, err)
	}
	return nil
}
