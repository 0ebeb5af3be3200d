package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// ErrNoModel is the error of Resolve("") when no provider is usable.
var ErrNoModel = errors.New("no model is available: " + setupAdvice())

func setupAdvice() string {
	var variables []string
	for _, p := range presets {
		if len(p.keyVariables) > 0 {
			variables = append(variables, p.keyVariables[0])
		}
	}
	return fmt.Sprintf("set a provider's key (%s), or %s and RALPHFLOW_MODEL for any Chat Completions server",
		strings.Join(slices.Compact(variables), ", "), baseURLVariable)
}

// Resolve says where a name leads, and contacts nothing. The name is a key of
// Config.Models, "provider/model", a bare name when exactly one provider is
// usable, or "" for the default model. The error is ErrNoModel or an *llm.Error.
func (b *Bridge) Resolve(name string) (Model, error) {
	model, _, err := b.route(name)
	switch {
	case err == nil:
		return model, nil
	case name == "" && len(b.usable()) == 0:
		return Model{}, ErrNoModel
	}
	return Model{}, err
}

func (b *Bridge) route(name string) (Model, *upstream, *llm.Error) {
	name = b.plainName(name)
	model, mapped := b.entry(name)
	if model.Provider == "" {
		model.Model = cmp.Or(model.Model, name)
	}
	u, id, err := b.locate(model)
	if err == nil {
		err = u.checkKey()
	}
	if err == nil && id == "" && u.defaultModel == "" {
		err = u.noDefault()
	}
	if err != nil {
		if mapped {
			err.Message = fmt.Sprintf("model_map entry %q: %s", name, err.Message)
		}
		return Model{}, nil, err
	}
	model.Provider, model.Model = u.name, cmp.Or(id, u.defaultModel)
	return model, u, nil
}

// longContextSuffix is Claude Code's mark on a name, which no provider knows.
const longContextSuffix = "[1m]"

func (b *Bridge) plainName(name string) string {
	name = cmp.Or(name, b.defaultModel)
	if _, mapped := b.models[name]; mapped {
		return name
	}
	return strings.TrimSuffix(name, longContextSuffix)
}

func (b *Bridge) entry(name string) (Model, bool) {
	if model, mapped := b.models[name]; mapped {
		return model, true
	}
	// A catch-all must not take a fallback or a rule's model for a client's name.
	provider, _, qualified := strings.Cut(name, "/")
	qualified = qualified && b.upstream(provider) != nil
	for _, pattern := range b.patterns {
		if matches(pattern, name) && (!qualified || strings.Contains(pattern, "/")) {
			return b.models[pattern], true
		}
	}
	return Model{}, false
}

// matches differs from path.Match in that a * takes slashes, and nothing else is special.
func matches(pattern, name string) bool {
	pieces := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, pieces[0])
	if len(pieces) == 1 {
		return name == pattern
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// locate returns the provider and the model's id there, or "" for its default.
func (b *Bridge) locate(model Model) (*upstream, string, *llm.Error) {
	if model.Provider != "" {
		if u := b.upstream(model.Provider); u != nil {
			return u, model.Model, nil
		}
		return nil, "", b.unknownProvider(model.Provider)
	}
	name := model.Model
	provider, id, qualified := strings.Cut(name, "/")
	if u := b.upstream(provider); qualified && u != nil {
		return u, id, nil
	}
	if u := b.upstream("openai"); u.catchAll {
		return u, name, nil
	}
	if qualified {
		return nil, "", b.unknownProvider(provider)
	}

	usable := b.usable()
	switch {
	case len(usable) == 0 && name == "":
		return nil, "", refusal(llm.Auth, "%v", ErrNoModel)
	case len(usable) == 0:
		return nil, "", refusal(llm.Auth, "no provider is set up for model %q: %s", name, setupAdvice())
	case name == "":
		first := slices.IndexFunc(usable, func(u *upstream) bool { return u.defaultModel != "" })
		return usable[max(first, 0)], "", nil
	case len(usable) > 1:
		return nil, "", refusal(llm.InvalidRequest, "several providers are usable (%s): write provider/model, such as %s/%s",
			names(usable), usable[0].name, name)
	}
	return usable[0], name, nil
}

// usable counts a preset and its twin as one, preferring the one that is configured.
func (b *Bridge) usable() []*upstream {
	var found []*upstream
	for _, u := range b.upstreams {
		if !u.usable() {
			continue
		}
		own, _ := presetNamed(u.name)
		twin := slices.IndexFunc(found, func(other *upstream) bool { return other.name == own.twin })
		if twin < 0 {
			found = append(found, u)
		} else if u.configured && !found[twin].configured {
			found[twin] = u
		}
	}
	return found
}

func (b *Bridge) upstream(name string) *upstream {
	for _, u := range b.upstreams {
		if u.name == name {
			return u
		}
	}
	return nil
}

func (b *Bridge) unknownProvider(name string) *llm.Error {
	return refusal(llm.InvalidRequest, "unknown provider %q: use one of %s, or add it under providers in config.yaml",
		name, names(b.upstreams))
}

func (u *upstream) noDefault() *llm.Error {
	if u.catchAll {
		return refusal(llm.InvalidRequest, "the server at %s has no default model: set RALPHFLOW_MODEL to one that it serves", baseURLVariable)
	}
	return refusal(llm.InvalidRequest, "provider %s has no default model: set RALPHFLOW_MODEL to %[1]s/MODEL", u.name)
}

func names(upstreams []*upstream) string {
	list := make([]string, len(upstreams))
	for i, u := range upstreams {
		list[i] = u.name
	}
	return strings.Join(list, ", ")
}

// refusal is a failure found before anything is sent.
func refusal(kind llm.ErrorKind, format string, args ...any) *llm.Error {
	return &llm.Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
