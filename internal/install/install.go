// Package install sets a project up for a host, an agent CLI that people work
// in, and takes the set-up out again. It keeps whatever else is in its files.
package install

import (
	"fmt"
	"slices"
	"strings"
)

// Request says what to plan.
type Request struct {
	// Root is the project's folder, and Host one of Hosts.
	Root, Host string
	Remove     bool
	// Workflows get a shortcut each.
	Workflows []Workflow
	// Variables are those that the project's config names, for a host that
	// filters a server's environment.
	Variables []string
}

// Workflow is what a shortcut says of its workflow.
type Workflow struct{ Name, Description string }

// Plan is what a request comes to. Nothing is written until Apply.
type Plan struct {
	Changes []Change
	// Notes say what was left as it is, and why.
	Notes []string
	// Next is what the user has to do once the host is set up.
	Next string

	// folders were made for the host, and go if they are empty.
	folders []string
}

// job is a request being planned.
type job struct {
	Request
	*tree
	host   host
	record *record
	notes  []string
}

// Hosts returns the names that Request.Host takes.
func Hosts() (names []string) {
	for _, h := range hosts {
		names = append(names, h.name)
	}
	slices.Sort(names)
	return names
}

// Prepare reads and checks every file that a request touches. Its errors name
// a file that the user has to mend.
func Prepare(request Request) (*Plan, error) {
	i := slices.IndexFunc(hosts, func(h host) bool { return h.name == request.Host })
	if i < 0 {
		return nil, fmt.Errorf("there is no host %q; the hosts are %s", request.Host, strings.Join(Hosts(), ", "))
	}
	t, err := newTree(request.Root)
	if err != nil {
		return nil, err
	}
	j := &job{Request: request, tree: t, host: hosts[i]}
	recordFile, err := j.readRecord()
	if err != nil {
		return nil, err
	}
	for _, part := range []func(*job) error{j.host.settings, (*job).commands, (*job).instructions} {
		if err := part(j); err != nil {
			return nil, err
		}
	}
	return j.finish(recordFile), nil
}

func (j *job) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}

// finish puts the record where an interrupted Apply can be run again: it is
// the first file to be written, and the last to be removed.
func (j *job) finish(recordFile *file) *Plan {
	plan := &Plan{Notes: j.notes}
	for _, f := range j.files {
		if f.exists && !f.existed {
			for _, folder := range j.missingFolders(f.name) {
				j.record.add(folder + "/")
			}
		}
	}
	files := j.files // The record was opened first.
	if j.Remove {
		recordFile.remove()
		files = append(files[1:], recordFile)
	} else {
		for _, folder := range j.missingFolders(recordFile.name) {
			j.record.add(folder + "/")
		}
		plan.Next = j.host.next
	}
	for _, id := range slices.Backward(slices.Clone(j.record.Added)) {
		if folder, ok := strings.CutSuffix(id, "/"); ok && j.vacated(folder) {
			plan.folders = append(plan.folders, j.abs(folder))
			j.record.drop(id)
		}
	}
	if !j.Remove {
		recordFile.generate(j.record.String())
	}
	for _, f := range files {
		if change, changed := f.change(); changed {
			plan.Changes = append(plan.Changes, change)
		}
	}
	return plan
}
