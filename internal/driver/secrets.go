package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/notify"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/internal/words"
)

// secrets keeps keys from commands and files, and this machine's paths from
// the files that are meant for git.
type secrets struct {
	// safeEnv is the environment without the providers' keys, the agent CLIs' logins, webhooks and serve's token.
	safeEnv []string
	keys    *strings.Replacer
	paths   []pathRule
}

type pathRule struct {
	pattern     *regexp.Regexp
	replacement string
}

// shortestKey keeps a placeholder such as "none" from being blanked out everywhere.
const shortestKey = 8

func newSecrets(env Env, setup Setup, root string) *secrets {
	keyVariables := slices.Concat(setup.Bridge.KeyVariables(), runner.KeyVariables(), notify.Variables(setup.Notify), []string{config.TokenVariable})
	s := &secrets{safeEnv: slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(keyVariables, name) && !slices.Contains(setup.PassEnv, name)
	})}
	var keys, pairs []string
	for _, name := range keyVariables {
		if key := strings.TrimSpace(env.Get(name)); len(key) >= shortestKey {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, key := range keys {
		pairs = append(pairs, key, "[redacted]")
	}
	s.keys = strings.NewReplacer(pairs...)
	s.hidePath(root, "", ".")
	s.hidePath(branchesDir(env), `/[\w-]+`, ".")
	s.hidePath(strings.TrimSuffix(env.Get("HOME"), "/"), "", "$$HOME")
	return s
}

// CommandEnv is the environment that a run's commands get, which has no keys.
func (s Setup) CommandEnv() []string { return newSecrets(s.env, s, s.root).safeEnv }

// hidePath replaces dir, and the pattern rest after it, wherever it starts a path, and not inside a longer name.
func (s *secrets) hidePath(dir, rest, replacement string) {
	if len(dir) > 1 {
		pattern := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(dir, "\uFFFD")) + rest + `($|[^\w-])`)
		s.paths = append(s.paths, pathRule{pattern, "${1}" + replacement + "${2}"})
	}
}

// redact also finds a key that colours have split, which would be whole again once they were stripped for a note or a message.
func (s *secrets) redact(text string) string {
	if text = s.keys.Replace(text); strings.Contains(text, "\x1b") {
		plain := words.Printable(text)
		if redacted := s.keys.Replace(plain); redacted != plain {
			return redacted
		}
	}
	return text
}

func (s *secrets) clean(text string) string {
	text = s.redact(strings.ToValidUTF8(text, "\uFFFD"))
	for _, rule := range s.paths {
		text = rule.pattern.ReplaceAllString(text, rule.replacement)
	}
	return text
}

// scrub cleans what models, commands and providers said.
func (s *secrets) scrub(e engine.Event) engine.Event {
	e.Reason, e.Summary, e.Commands = s.clean(e.Reason), s.clean(e.Summary), slices.Clone(e.Commands)
	for i := range e.Commands {
		e.Commands[i].Command, e.Commands[i].Output = s.redact(e.Commands[i].Command), s.clean(e.Commands[i].Output)
	}
	return e
}

// refuseKeysIn is for what cannot be redacted, because it is going to be run.
func (s *secrets) refuseKeysIn(e engine.Event) error {
	data, err := json.Marshal(e)
	if err == nil && s.redact(string(data)) != string(data) {
		err = errors.New("a provider's key is in the workflow, an agent, a variable or a command, and those are stored with the run. " +
			"Have the command read the key's variable instead, and list that under pass_env in the config")
	}
	return err
}
