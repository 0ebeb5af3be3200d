package workflow

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// ListAgents returns, in order of name, the agent that each name stands for.
func (l Library) ListAgents() ([]Source, error) {
	sources, err := l.agentIndex()
	return byName(sources), err
}

// LoadAgent reads an agent's file. Its mistakes come as Diagnostics.
func (l Library) LoadAgent(s Source) (Agent, error) {
	src, err := s.Read()
	if err != nil {
		return Agent{}, fmt.Errorf("read agent: %w", err)
	}
	if s.Name == AutoAgent || !stepID().MatchString(s.Name) {
		return Agent{}, Diagnostics{{
			File: s.File, Line: 1, Column: 1, Message: yamlfile.Quote(s.Name) + " cannot name an agent",
			Hint: "rename the file: use letters, digits, _ and -, and not auto",
		}}
	}
	return parseAgent(s.File, src)
}

func (l Library) agentIndex() (map[string]Source, error) {
	var candidates []Source
	for _, dir := range l.AgentDirs {
		found, err := sourcesIn(dir, func(file string) bool { return path.Ext(file) == ".md" && file != "README.md" })
		if err != nil {
			return nil, fmt.Errorf("list agents: %w", err)
		}
		candidates = append(candidates, found...)
	}
	return firstOfEachName(append(candidates, builtinSources(builtinAgentDir)...)), nil
}

// agentUse is a place where a workflow names an agent.
type agentUse struct {
	at yamlfile.Value
	// optional is set in adversarial_check, where the ralph-flow plugin's files name OpenCode's agents.
	optional bool
}

// agentUses finds those of a step and of its voters.
func agentUses(step yamlfile.Object) []agentUse {
	uses := []agentUse{{at: step.Get("agent")}}
	for _, voter := range step.Get("check_voting").Items() {
		if voter.IsMap() {
			uses = append(uses, agentUse{at: voter.Object(voterSchema).Get("agent")})
		}
	}
	return uses
}

// loadAgents reads each agent that the files name.
func (ld *loader) loadAgents(l Library) (agents map[string]Agent, err error) {
	var sources map[string]Source
	for _, file := range ld.inOrder {
		for _, use := range file.agents {
			name := use.at.Word()
			if _, done := agents[name]; done || name == "" || name == AutoAgent {
				continue
			}
			if sources == nil {
				if sources, err = l.agentIndex(); err != nil {
					return nil, err
				}
			}
			if source, found := sources[name]; found {
				if agents == nil {
					agents = map[string]Agent{}
				}
				agents[name] = ld.openAgent(l, source, use)
			} else if !use.optional {
				use.at.FailUnknown("there is no agent "+yamlfile.Quote(name), name, "add one in .ralph-flow/agents/, or use", slices.Sorted(maps.Keys(sources)))
			}
		}
	}
	return agents, nil
}

func (ld *loader) openAgent(l Library, source Source, use agentUse) Agent {
	agent, err := l.LoadAgent(source)
	if mistakes, ok := errors.AsType[Diagnostics](err); ok {
		ld.inAgents = append(ld.inAgents, mistakes...)
	} else if err != nil {
		use.at.Fail("the agent "+yamlfile.Quote(source.Name)+" cannot be read", err.Error())
	}
	return agent
}
