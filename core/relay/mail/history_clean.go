package mail

import (
	"fmt"
	"time"

	"agentrelay.invalid/relay/core/api"
	"agentrelay.invalid/relay/core/relay/roster"
	"agentrelay.invalid/relay/core/relay/store"
)

// PlanCleanOf plans to delete some messages, whatever their state. An id that names none fails the whole plan.
func (h *History) PlanCleanOf(v roster.View, person roster.Agent, ids []uint64) (plan api.CleanPlan, err error) {
	var named store.IDSet
	var starts []store.Message
	for _, id := range ids {
		m, err := h.Store.Message(id)
		if err != nil {
			return plan, noSuchMessage(err, person, id)
		}
		if start := fmt.Sprintf("%.200s", m.Text); start != m.Text {
			m.Text = start + "…"
		}
		starts = append(starts, m)
		named.Add(id)
	}
	if plan.Named, err = h.entries(v, starts); err != nil {
		return plan, err
	}
	plan.Picked, plan.Cleaned, err = h.Store.Pick(named, false)
	return plan, err
}

// PlanCleanBefore plans to delete the messages sent before a time that every recipient has finished with.
func (h *History) PlanCleanBefore(before time.Time) (plan api.CleanPlan, _ error) {
	old, err := h.Store.SentBefore(before)
	if err != nil {
		return plan, err
	}
	plan.Picked, plan.Cleaned, err = h.Store.Pick(old, true)
	return plan, err
}
