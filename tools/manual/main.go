// Command manual writes what follows from the commands' own definitions: given a folder,
// man pages and completions for a release, and otherwise the reference on standard output.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/ralphflow/ralphflow/internal/cli"
	"github.com/ralphflow/ralphflow/internal/cluster"
)

func main() {
	if len(os.Args) == 1 {
		fmt.Print(reference())
	} else if err := errors.Join(forRelease(cli.Commands(nil), os.Args[1]), forRelease(cli.Commands(&cluster.Cluster{}), os.Args[1])); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func forRelease(root *cobra.Command, dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root.DisableAutoGenTag = true
	return errors.Join(
		os.MkdirAll(man, 0o777), os.MkdirAll(completions, 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "ralphflow"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, root.Name()+".bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_"+root.Name())),
		root.GenFishCompletionFile(filepath.Join(completions, root.Name()+".fish"), true),
	)
}

func reference() string {
	var page strings.Builder
	page.WriteString("# Command reference\n\nEvery command and flag, as `--help` has them; `just reference` writes this page. " +
		"[Commands](commands.md) explains them, and [Many machines](cluster.md) has those of `ralphflow-cluster`.\n")
	describe(&page, cli.Commands(nil))
	return page.String()
}

func describe(page *strings.Builder, parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.Hidden {
			continue
		}
		fmt.Fprintf(page, "\n## %s\n\n`%s %s`: %s.\n", strings.TrimPrefix(cmd.CommandPath(), "ralphflow "), parent.CommandPath(), cmd.Use, cmd.Short)
		heading := "\n| Flag | Meaning |\n|---|---|\n"
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				page.WriteString(heading + row(flag))
				heading = ""
			}
		})
		describe(page, cmd)
	}
}

func row(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	if flag.NoOptDefVal != "" && flag.Value.Type() != "bool" {
		value = "[" + value + "]"
	}
	return fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+flag.Name+" "+value), strings.ReplaceAll(usage, "|", `\|`))
}
