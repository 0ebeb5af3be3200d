package bridge

import (
	"regexp"
	"slices"

	"github.com/ralphflow/ralphflow/bridge/internal/adapt"
	"github.com/ralphflow/ralphflow/bridge/internal/compact"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

// makersModels matches the names that clients send when nobody has told them another.
var makersModels = map[string]func() *regexp.Regexp{
	"openai":    lazy.Regexp(`^(gpt-\d|o\d|codex-)[^/]*$`),
	"anthropic": lazy.Regexp(`^claude-[^/]*$`),
}

// choose returns the name to route a client's request by.
func (b *Bridge) choose(req *llm.Request) string {
	name := b.plainName(req.Model)
	if i := slices.IndexFunc(b.rules, func(rule Rule) bool { return rule.fits(name, req) }); i >= 0 {
		return b.rules[i].Model
	}
	if _, mapped := b.entry(name); mapped {
		return name
	}
	for maker, models := range makersModels {
		if models().MatchString(name) {
			return b.standIn(maker, name)
		}
	}
	return name
}

// standIn sends a maker's model to the maker if the user works with it, and
// else to the default model.
func (b *Bridge) standIn(maker, name string) string {
	if u := b.upstream(maker); b.defaultModel == "" && u.usable() && u.host == maker {
		return maker + "/" + name
	}
	switch _, u, err := b.route(""); {
	case err != nil && b.defaultModel == "":
		return name
	case err == nil && u.host == maker:
		return u.name + "/" + name
	}
	return ""
}

func (r Rule) fits(name string, req *llm.Request) bool {
	return (r.Requested == "" || matches(r.Requested, name)) && len(req.Tools) >= r.MinTools &&
		(!r.Images || adapt.HasImages(req)) && (r.MinTokens == 0 || compact.Tokens(req) >= r.MinTokens)
}
