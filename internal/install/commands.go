package install

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	prefix = "ralphflow-"
	// ownerMark is in each file that is wholly ralphflow's.
	ownerMark = "Written by ralphflow init. Delete this line to keep your changes."
	obey      = "Then do as its result says, and no more. Do not begin the work on your own."
	report    = "Then tell the user the result, briefly."
)

// command is a prompt that the user calls by name. One with a hint takes input.
type command struct{ name, description, hint, prompt string }

var commands = []command{
	{"start", "Start a ralphflow workflow", "WORKFLOW [TASK]",
		"Call the ralphflow_start tool. The first word of the input is `workflow`, and the rest, unchanged, is `task`. " +
			"With no input, call ralphflow_list instead, and ask the user which workflow and what task.\n" + obey},
	{"status", "Show where a ralphflow run is, and what comes next", "[RUN]",
		"Call the ralphflow_status tool, with the input as `run` if there is any.\n" + report},
	{"continue", "Approve a gate or resume a ralphflow run", "[RUN] [--reject WHY]",
		"Call the ralphflow_continue tool. If the input starts with a run's id, that is `run`. " +
			"If it has --reject, or asks for changes, the user's words, unchanged, are `reject`.\n" + obey},
	{"cancel", "Stop a ralphflow run for good", "[RUN]",
		"Call the ralphflow_cancel tool, with the input as `run` if there is any.\n" + report},
	{"list", "List ralphflow's workflows and runs", "", "Call the ralphflow_list tool.\n" + report},
	{"doctor", "Check ralphflow's set-up and workflows", "", "Call the ralphflow_doctor tool.\n" + report},
	{"reset", "Redo the present step of a ralphflow run", "", "Call the ralphflow_reset tool.\n" + obey},
	{"rewind", "Take a ralphflow run back to a step, files too", "STEP REASON",
		"Call the ralphflow_rewind tool. The first word of the input is `step`, and the rest, unchanged, is `reason`. " +
			"If either is missing, ask the user to type the command again with both.\n" + obey},
}

type generated struct{ name, text string }

// markdown is a command's file. input is the host's way to hand over what the user typed.
// Only Claude Code reads disable-model-invocation, but people link one host's folder to another's.
func (c command) markdown(input string, header ...string) string {
	text := fmt.Sprintf("---\n# %s\ndescription: %s\ndisable-model-invocation: true\n%s---\n%s\n", ownerMark, quote(c.description), strings.Join(append(header, ""), "\n"), c.prompt)
	if c.hint != "" {
		text += "\n" + input + "\n"
	}
	return text
}

// quote makes a YAML string. Some readers end the header at three hyphens anywhere.
func quote(text string) string { return strings.ReplaceAll(strconv.Quote(text), "---", `-\x2d-`) }

func claudeCommand(c command) []generated {
	var header []string
	if c.hint != "" {
		header = append(header, "argument-hint: "+quote(c.hint))
	}
	return []generated{{prefix + c.name + ".md", c.markdown("Input: $ARGUMENTS", header...)}}
}

func openCodeCommand(c command) []generated {
	return []generated{{prefix + c.name + ".md", c.markdown("Input: $ARGUMENTS")}}
}

func codexSkill(c command) []generated {
	return []generated{
		{prefix + c.name + "/SKILL.md", c.markdown("The input is what follows this skill's name in the user's message: "+c.hint, "name: "+prefix+c.name)},
		{prefix + c.name + "/agents/openai.yaml", "# " + ownerMark + "\npolicy:\n  allow_implicit_invocation: false\n"},
	}
}

// shortcuts gives a command to each workflow whose name can make one.
func (j *job) shortcuts() (shortcuts []command) {
	// Hosts expand $, @ and ! in a prompt, and take names of up to 64 characters.
	plain, separators := regexp.MustCompile(`^[\w. -]{1,54}$`), regexp.MustCompile(`[^a-z0-9]+`)
	slug := func(w Workflow) string {
		return strings.Trim(separators.ReplaceAllString(strings.ToLower(w.Name), "-"), "-")
	}
	taken := map[string]bool{"": true}
	for _, c := range commands {
		taken[c.name] = true
	}
	// A name that needs no change has the first claim.
	for _, exact := range []bool{true, false} {
		for _, w := range j.Workflows {
			switch name := slug(w); {
			case exact != (name == w.Name):
			case !plain.MatchString(w.Name) || taken[name]:
				j.note("The workflow %q gets no shortcut, since its name is taken or cannot be a command's. Start it with %s%sstart", w.Name, j.host.sigil, prefix)
			default:
				taken[name] = true
				description := clip.Line(words.Printable(strings.ToValidUTF8(w.Description, "")), 200)
				shortcuts = append(shortcuts, command{name, cmp.Or(description, "Start the workflow "+w.Name), "[TASK]",
					fmt.Sprintf("Call the ralphflow_start tool with `workflow` %q and the input, unchanged, as `task`.\n%s", w.Name, obey)})
			}
		}
	}
	return shortcuts
}

// commands writes the commands and shortcuts, and removes those that are no longer wanted.
func (j *job) commands() error {
	wanted := map[string]bool{}
	if !j.Remove {
		for _, c := range slices.Concat(commands, j.shortcuts()) {
			files := j.host.commandFiles(c)
			for i := range files {
				files[i].name = path.Join(j.host.commandFolder, files[i].name)
				wanted[files[i].name] = true
			}
			if err := j.generate(files...); err != nil {
				return err
			}
		}
	}
	for _, pattern := range j.host.commandFiles(command{name: "*"}) {
		names, _ := fs.Glob(os.DirFS(j.root), path.Join(j.host.commandFolder, pattern.name)) // The pattern is well formed.
		for _, name := range names {
			// What cannot be read is not ralphflow's.
			if f, err := j.open(name); err == nil && !wanted[name] && f.ours() {
				f.remove()
			}
		}
	}
	return nil
}

func (f *file) ours() bool { return !f.linked && strings.Contains(f.original, ownerMark) }

// generate writes or removes files that belong together. From the first that is the user's, it leaves them.
func (j *job) generate(files ...generated) error {
	for _, g := range files {
		f, err := j.open(g.name)
		switch {
		case err != nil:
			return err
		case f.exists && !f.ours():
			j.note("Kept your own %s", g.name)
			return nil
		case j.Remove:
			f.remove()
		default:
			f.generate(g.text)
		}
	}
	return nil
}
