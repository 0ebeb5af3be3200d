package driver

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// Site says where any machine finds the files of a run on a cluster.
type Site struct {
	Run, Remote string
	// Base is the commit that the run's branch begins at, and Origin the run's first checkpoint.
	Base, Origin string
	// Project is the name of the project's folder, and Prefix its place in the repository.
	Project, Prefix string
	Author          checkpoint.Signature
}

// Submission is a run whose files are on its remote, and which has yet to begin.
type Submission struct {
	Site  Site
	Start engine.Start
	// Choices has the starter's own configuration where no flag was given.
	Choices Choices
	// Dirty is set if uncommitted changes went along.
	Dirty bool
}

// Submit pushes the project's files for a new run on a cluster. It needs no provider, and records nothing.
func (p *Project) Submit(ctx context.Context, order Order, remote string, check func(Submission) error) (s Submission, err error) {
	start, setup, secrets, err := p.draft(ctx, order)
	if err != nil {
		return s, err
	}
	start.Cluster = true
	s = Submission{Start: start, Choices: order.Choices, Site: Site{Run: start.Run, Project: filepath.Base(p.origin), Prefix: p.repo.Prefix(), Author: p.repo.User(ctx)}}
	s.Choices.Model, s.Choices.CheckModel = cmp.Or(order.Model, setup.Model), cmp.Or(order.CheckModel, setup.CheckModel)
	s.Choices.Runner, s.Choices.CheckRunner = cmp.Or(order.Runner, setup.Runner), cmp.Or(order.CheckRunner, setup.CheckRunner)
	s.Choices.Test = cmp.Or(order.Test, p.env.Get("RALPHFLOW_TEST"))
	s.Site.Remote, err = p.repo.ResolveRemote(ctx, remote)
	if err = errors.Join(err, secrets.refuseKeysIn(engine.Event{Start: &start, Reason: s.Choices.Test}), check(s), p.checkStateDir(ctx)); err != nil {
		return s, UsageError{err}
	}
	there := p.repo.Remote(s.Site.Remote, start.Run)
	if err := there.Probe(ctx); err != nil {
		return s, err
	}
	// Mirror makes the folder again, once there is a run.
	defer func() { err = errors.Join(err, os.RemoveAll(p.home(start.Run))) }()
	store, err := p.repo.Open(ctx, start.Run, p.home(start.Run), artifacts.DeliverablesDir(start.Run))
	if err != nil {
		return s, err
	}
	if s.Site.Base, s.Dirty, err = store.Pack(ctx, s.Site.Author); err != nil {
		return s, err
	}
	if s.Site.Origin, err = store.Snapshot(ctx); err != nil {
		return s, err
	}
	return s, there.Share(ctx, store, startRef)
}

const startRef = "start"

// Withdraw takes back the files of a run that is not going to begin.
func (p *Project) Withdraw(ctx context.Context, s Submission) error {
	return errors.Join(p.repo.Remote(s.Site.Remote, s.Site.Run).Withdraw(ctx, startRef), p.repo.Drop(ctx, s.Site.Run, p.home(s.Site.Run)))
}
