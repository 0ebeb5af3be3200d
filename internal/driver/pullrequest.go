package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/branch"
	"github.com/ralphflow/ralphflow/internal/clip"
)

func (p *Project) branch() branch.Repo { return branch.Repo{Dir: p.Root, Env: p.env} }

// BranchName is the branch that a run gets when it needs its own.
func BranchName(run string) string { return "ralphflow/" + run }

// checkBranch finds out before any work is done whether it could be committed.
func (p *Project) checkBranch(ctx context.Context, start engine.Start) error {
	if !start.Commit {
		return nil
	}
	return p.branch().CanCommit(ctx)
}

// missingGH is no reason to refuse a run: gh can be installed while it works.
func missingGH(start engine.Start) error {
	if !start.PR {
		return nil
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return errors.New("gh is not on PATH, and opens the pull request. Install it and run `gh auth login` before the run completes")
	}
	return nil
}

// OpenPR proposes a completed run's commits, with its report, and returns the address.
// PRTrouble keeps its error, which nobody sees if the run is detached.
func (p *Project) OpenPR(ctx context.Context, state engine.State) (string, error) {
	url, err := p.openPR(ctx, state)
	if err != nil {
		err = errors.Join(err, os.WriteFile(p.prTroubleFile(state.Start.Run), []byte(err.Error()), 0o600))
	}
	return url, err
}

func (p *Project) prTroubleFile(run string) string {
	return filepath.Join(p.home(run), "pull-request.error")
}

// PRTrouble returns why a run's pull request was not opened, or "".
func (p *Project) PRTrouble(run string) string {
	text, _ := os.ReadFile(p.prTroubleFile(run)) // Without the file there was none.
	return string(text)
}

func (p *Project) openPR(ctx context.Context, state engine.State) (string, error) {
	const longestBody = 60_000 // GitHub takes 65,536 characters.
	home := p.home(state.Start.Run)
	report, err := os.ReadFile(filepath.Join(home, "report.md"))
	if err != nil {
		return "", err
	}
	body := string(report)
	if len(body) > longestBody {
		body = cutAtSection(clip.Head(body, longestBody)) + "\nThe rest of the report is too long to show here.\n"
	}
	bodyFile := filepath.Join(home, "pull-request.md")
	if err := os.WriteFile(bodyFile, []byte(body), 0o600); err != nil {
		return "", err
	}
	title := clip.Line(cmp.Or(state.Start.Task, state.Start.Definition.Description, state.Start.Workflow), 72)
	if state.Start.Cluster {
		return p.branch().ProposePushed(ctx, BranchName(state.Start.Run), title, bodyFile)
	}
	if err := errors.Join(
		p.branch().CheckBranch(ctx, state.Start.Branch),
		p.branch().CheckOtherCommits(ctx, state.Start.Run, state.Head, state.Origin, state.Tree),
	); err != nil {
		return "", fmt.Errorf("nothing was pushed: %w\nThen push the branch, and open the pull request with the report in %s", err, bodyFile)
	}
	return p.branch().OpenPR(ctx, title, bodyFile)
}

// cutAtSection drops an attempt that has been cut short.
func cutAtSection(report string) string {
	if i := strings.LastIndex(report, "\n### "); i >= 0 {
		return report[:i]
	}
	return report
}
