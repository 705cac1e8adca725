package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay.invalid/relay/core"
	"agentrelay.invalid/relay/core/link"
	"agentrelay.invalid/relay/core/link/linker"
	"agentrelay.invalid/relay/core/sys/host"
	"agentrelay.invalid/relay/core/tools/tool"
	"agentrelay.invalid/relay/screens"
)

func (f *flow) menu() (step, error) {
	status, err := f.survey.Status()
	if err != nil {
		return nil, err
	}
	f.steps = nil
	f.result = nil // Back can lead here from a run that changed nothing
	links := link.Names(host.FolderOf(f.author.Host))
	answer := f.ask("", screens.WithUnlinks(f.author.Menu(status), links), nil)
	switch {
	case answer.Chosen >= screens.MenuUnlink:
		f.linkJob = &linker.Job{Unlink: true, Machine: links[answer.Chosen-screens.MenuUnlink]}
	case answer.Chosen == screens.MenuLink:
		f.linkJob = &linker.Job{}
	default:
		next := []step{screens.MenuRepair: f.repair, screens.MenuChange: f.find, screens.MenuUninstall: f.installed}
		return nextStep(answer, nil, next[answer.Chosen])
	}
	return nextStep(answer, nil, nil)
}

// repair plans with the recorded choices, whatever was ticked on an earlier visit to Find.
func (f *flow) repair() (step, error) {
	recorded, err := f.survey.Choices()
	if f.job.Adopt {
		recorded.Adopted = f.survey.Unowned()
	}
	f.steps = without(setupSteps, []screens.StepName{screens.StepFind})
	f.beforePlan = f.menu
	f.makePlan = func() (*core.Plan, error) { return f.survey.Setup(recorded) }
	return f.preview, err
}

// find asks which tools and logins to connect, and asks again after each folder that is typed in.
func (f *flow) find() (step, error) {
	f.steps = slices.Clone(setupSteps)
	f.beforePlan = f.find
	f.makePlan = func() (*core.Plan, error) { return f.survey.Setup(f.choices) }

	var answer screens.Answer
	var failure error
	for {
		screen := f.author.Found(f.choices, failure)
		screen.Focus, screen.Complete = answer.Chosen, f.completeFolder
		if failure != nil {
			screen.Typed = answer.Typed
		}
		answer = f.ask(screens.StepFind, screen, nil)
		f.choices = screens.TickedChoices(f.choices, answer)
		if answer.Move == screens.OpenOptions {
			return f.options, nil
		}
		if answer.Move != screens.Again {
			return nextStep(answer, f.beforeFirstQuestion, f.adopt)
		}
		answer.Chosen, failure = f.addLogin(answer.Typed)
	}
}

// addLogin ticks the login in a folder, adds it to the list if it is new, and returns its index.
func (f *flow) addLogin(dir string) (int, error) {
	login, err := f.survey.Login(dir)
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(f.choices.Targets, func(t tool.Target) bool { return t.Tool == login.Tool && t.Path == login.Path })
	if at < 0 {
		at = len(f.choices.Targets)
		f.choices.Targets = append(f.choices.Targets, login)
	}
	f.choices.Targets[at].Ticked = true
	return at, nil
}

// completeFolder lists the folders whose paths start with the typed text. The paths keep the typed
// spelling, such as a leading ~.
func (f *flow) completeFolder(typed string) (paths []string) {
	if typed == "" || typed == "~" {
		return []string{"~/"}
	}
	parent, start := filepath.Split(typed)
	dir := f.author.Host.Abs(parent + ".")
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), start) {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && info.IsDir() {
			paths = append(paths, parent+entry.Name()+"/")
		}
	}
	return paths
}

// adopt asks whether the entries that look like relay's, but are in no record, belong to relay. With
// no such entry it shows nothing.
func (f *flow) adopt() (step, error) {
	lookalikes := f.survey.Unowned()
	if len(lookalikes) == 0 || f.survey.SetUp() && !f.job.Adopt { // once set up, the question has been answered
		return f.preview, nil
	}
	f.beforePlan = f.adopt
	answer := f.ask(screens.StepFind, f.author.Adopt(lookalikes, f.choices.Adopted), nil)
	f.choices.Adopted = screens.TickedRemoval(lookalikes, core.Removal{}, answer).Lookalikes
	return nextStep(answer, f.find, f.preview)
}

// options is a detour from Find, to which Enter and Esc both return with the ticks as they are.
func (f *flow) options() (step, error) {
	answer := f.ask(screens.StepFind, f.author.Options(f.choices), nil)
	f.choices = screens.TickedChoices(f.choices, answer)
	return nextStep(answer, f.find, f.find)
}
