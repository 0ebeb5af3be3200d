package engine

import "github.com/ralphflow/ralphflow/workflow"

// Start is what never changes in a run.
type Start struct {
	// Run is the run's id, Workflow the name of its workflow, and Task what the person asked for.
	Run      string `json:"run"`
	Workflow string `json:"workflow"`
	Task     string `json:"task"`
	// Definition is the workflow, with its children and agents. It has the values of --set in its Vars.
	Definition *workflow.Workflow `json:"definition"`
	// Routing says how each step that asked for `agent: auto` got the agent that Definition now names.
	Routing []AgentChoice `json:"routing,omitempty"`
	// Guidance is the project's AGENTS.md.
	Guidance string `json:"guidance,omitempty"`
	// Commit asks for a commit after each step that passes, PR for a pull request at the end.
	Commit bool `json:"commit,omitempty"`
	PR     bool `json:"pr,omitempty"`
	// Cluster says that the run is driven by Temporal, and that any other copy of its log only follows.
	Cluster bool `json:"cluster,omitempty"`
	// Branch is the one that the pull request is to come from.
	Branch string `json:"branch,omitempty"`
}

// Program returns the name of the program that commands the run, for messages that say what to type.
func (s Start) Program() string {
	if s.Cluster {
		return "ralphflow-cluster"
	}
	return "ralphflow"
}

// AgentChoice is the agent that was chosen for a step, and on what grounds.
type AgentChoice struct {
	// Workflow is the run's own or a child, and Step a path within it.
	Workflow string `json:"workflow"`
	Step     string `json:"step"`
	// Agent is a key of the definition's Agents.
	Agent string `json:"agent"`
	// Rung is "results", "embeddings", "keywords" or "default".
	Rung string `json:"rung"`
	// Reason gives the grounds in words.
	Reason string `json:"reason"`
}

// Settings is what only a person can change, by resuming.
type Settings struct {
	// Model and Runner do the work, and CheckModel and CheckRunner verify it, where the workflow names none.
	Model       string `json:"model,omitempty"`
	CheckModel  string `json:"check_model,omitempty"`
	Runner      string `json:"runner,omitempty"`
	CheckRunner string `json:"check_runner,omitempty"`
	// DefaultModel is the built-in agent's where none is chosen. DefaultRunner takes
	// that agent's place where neither a runner nor a model is.
	DefaultModel  string `json:"default_model,omitempty"`
	DefaultRunner string `json:"default_runner,omitempty"`
	// Host is the agent CLI from whose conversation the run was last started or resumed, if any.
	Host string `json:"host,omitempty"`
	// Runners has the commands of the user's own runners.
	Runners map[string][]string `json:"runners,omitempty"`
	// RunnerModels are the names that go to a runner as they are, for its own login.
	RunnerModels []string `json:"runner_models,omitempty"`
	// Routes pins each model name of the run to the model it stood for.
	Routes map[string]Route `json:"routes,omitempty"`
	// Commands are the project's commands, for `use`.
	Commands map[string]string `json:"commands,omitempty"`
	// Tests are the globs that match the project's tests.
	Tests []string `json:"tests,omitempty"`
	// Budget is the one that counts; that of the definition is only its default. Its Attempts must be set.
	Budget workflow.Budget `json:"budget"`
}

// Route is one provider's model.
type Route struct {
	// Provider is a name in the bridge, and Model the provider's id for the model.
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// ContextWindow and MaxOutputTokens are in tokens, and 0 where they are unknown.
	ContextWindow   int `json:"context_window,omitempty"`
	MaxOutputTokens int `json:"max_output_tokens,omitempty"`
	// TextOnly is set for a model that takes no images.
	TextOnly bool `json:"text_only,omitempty"`
	// Fallback names the routes to try, in order, when this one cannot be had.
	Fallback []string `json:"fallback,omitempty"`
	// Price is nil when it is unknown.
	Price *Price `json:"price,omitempty"`
}
