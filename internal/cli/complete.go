package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/runfiles"
	"github.com/ralphflow/ralphflow/internal/words"
)

// completeFirst completes a command's first argument from the project.
func (a *app) completeFirst(choices func(*driver.Project) []cobra.Completion) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		project, err := a.project(cmd.Context())
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if strings.ContainsAny(typed, "./") {
			return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
		}
		var matches []cobra.Completion
		for _, choice := range choices(project) {
			if strings.HasPrefix(choice, typed) {
				matches = append(matches, words.Printable(choice))
			}
		}
		return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// Completion offers what can be read, and has nowhere to report the rest.

func workflowNames(project *driver.Project) (names []cobra.Completion) {
	entries, _ := listWorkflows(project)
	for _, entry := range entries {
		names = append(names, cobra.CompletionWithDesc(entry.Name, entry.summary()))
	}
	return names
}

// completeRunners offers the runners that a flag can name.
func (a *app) completeRunners(cmd *cobra.Command) {
	complete := func(cmd *cobra.Command, _ []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if project, err := a.project(cmd.Context()); err == nil {
			if setup, err := project.Setup(); err == nil {
				names = setup.RunnerNames()
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	_ = cmd.RegisterFlagCompletionFunc("runner", complete)
	_ = cmd.RegisterFlagCompletionFunc("check-runner", complete)
}

func runIDs(project *driver.Project) []cobra.Completion {
	return runCompletions(project, func(runfiles.Header) bool { return true })
}

func unfinishedRunIDs(project *driver.Project) []cobra.Completion {
	return runCompletions(project, func(run runfiles.Header) bool { return !run.Status.Finished() })
}

func runCompletions(project *driver.Project, wanted func(runfiles.Header) bool) (ids []cobra.Completion) {
	runs, _ := project.List()
	for _, run := range runs {
		if wanted(run) {
			ids = append(ids, cobra.CompletionWithDesc(run.Run, clip.Line(fmt.Sprintf("%s, %s", run.Workflow, run.Status), 80)))
		}
	}
	return ids
}
