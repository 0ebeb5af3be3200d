package wire

import (
	"cmp"

	"github.com/ralphflow/ralphflow/llm"
)

// efforts gives a budget in tokens to each effort, for a provider that takes only the other.
var efforts = []struct {
	name   string
	budget int
}{{"minimal", 1024}, {"low", 2048}, {"medium", 8192}, {"high", 16384}}

// Effort returns "" if the model is left to decide.
func Effort(thinking *llm.Thinking) string {
	if thinking.Effort != "" || thinking.Budget == 0 {
		return thinking.Effort
	}
	for _, effort := range efforts[1:] { // Few models know "minimal".
		if thinking.Budget <= effort.budget {
			return effort.name
		}
	}
	return "high"
}

// CommonEffort is Effort in the words that every reasoning model knows.
func CommonEffort(thinking *llm.Thinking) string {
	switch effort := Effort(thinking); effort {
	case "", "none", "low", "medium":
		return effort
	case "minimal":
		return "low"
	}
	return "high"
}

// Budget is in tokens.
func Budget(thinking *llm.Thinking) int {
	for _, effort := range efforts {
		if effort.name == cmp.Or(thinking.Effort, "medium") {
			return cmp.Or(thinking.Budget, effort.budget)
		}
	}
	return cmp.Or(thinking.Budget, efforts[len(efforts)-1].budget)
}

// UnreasoningModels lists, by prefix, OpenAI's models that refuse any word about reasoning.
var UnreasoningModels = []string{"gpt-3", "gpt-4"}
