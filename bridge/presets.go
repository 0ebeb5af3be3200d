package bridge

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/chat"
	"github.com/ralphflow/ralphflow/llm"
)

// preset is a provider that works with no configuration.
type preset struct {
	name    string
	baseURL string
	// keyVariables are tried in order.
	keyVariables []string
	defaultModel string
	// twin is the same provider in the other region, where its keys are refused.
	twin   string
	quirks chat.Quirks
}

// presets is in the order in which a default provider is chosen.
var presets = []preset{
	// Later OpenAI models cannot both reason and call tools over Chat Completions.
	{"openai", "https://api.openai.com/v1", []string{"OPENAI_API_KEY"}, "gpt-5.5", "", openAIQuirks},
	{"deepseek", "https://api.deepseek.com/v1", []string{"DEEPSEEK_API_KEY"}, "deepseek-v4-pro", "", deepSeekQuirks},
	{"qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", []string{"DASHSCOPE_API_KEY"}, "qwen3.6-plus", "qwen-cn", qwenQuirks},
	{"qwen-cn", "https://dashscope.aliyuncs.com/compatible-mode/v1", []string{"DASHSCOPE_API_KEY"}, "qwen3.6-plus", "qwen", qwenQuirks},
	{"kimi", "https://api.moonshot.ai/v1", []string{"MOONSHOT_API_KEY"}, "kimi-k3", "kimi-cn", kimiQuirks},
	{"kimi-cn", "https://api.moonshot.cn/v1", []string{"MOONSHOT_API_KEY"}, "kimi-k3", "kimi", kimiQuirks},
	{"glm", "https://api.z.ai/api/paas/v4", []string{"ZAI_API_KEY"}, "glm-5.2", "glm-cn", glmQuirks},
	{"glm-cn", "https://open.bigmodel.cn/api/paas/v4", []string{"ZHIPU_API_KEY", "ZAI_API_KEY"}, "glm-5.1", "glm", glmQuirks},
	{"minimax", "https://api.minimax.io/v1", []string{"MINIMAX_API_KEY"}, "MiniMax-M2.7", "minimax-cn", miniMaxQuirks},
	{"minimax-cn", "https://api.minimaxi.com/v1", []string{"MINIMAX_API_KEY"}, "MiniMax-M2.7", "minimax", miniMaxQuirks},
	{"openrouter", "https://openrouter.ai/api/v1", []string{"OPENROUTER_API_KEY"}, "anthropic/claude-sonnet-4.6", "", openRouterQuirks},
	{"gemini", "https://generativelanguage.googleapis.com/v1beta/openai", []string{"GEMINI_API_KEY"}, "gemini-3.1-pro-preview-customtools", "", geminiQuirks},
	{"ollama", "http://localhost:11434/v1", nil, "", "", ollamaQuirks},
}

var (
	openAIQuirks = chat.Quirks{
		MaxCompletionTokens:   true,
		DeveloperRole:         true,
		LateSystem:            true,
		ToolsWithoutReasoning: []string{"gpt-5.6", "gpt-6-sol", "gpt-6-luna"},
	}
	deepSeekQuirks = chat.Quirks{LateSystem: true, Reasoning: chat.InReasoningContent, NeedsReasoning: true}
	qwenQuirks     = chat.Quirks{
		Reasoning: chat.InReasoningContent,
		// Here it is the limit on tokens per minute.
		Codes: map[string]llm.ErrorKind{"insufficient_quota": llm.RateLimited},
	}
	kimiQuirks = chat.Quirks{MaxCompletionTokens: true, LateSystem: true, Reasoning: chat.InReasoningContent, OwnCallIDs: true}
	glmQuirks  = chat.Quirks{
		LateSystem:       true,
		Reasoning:        chat.InReasoningContent,
		NeedsDescription: true,
		// Otherwise the server drops the reasoning that is sent back.
		Thinking: json.RawMessage(`{"type":"enabled","clear_thinking":false}`),
	}
	miniMaxQuirks    = chat.Quirks{MaxCompletionTokens: true, Reasoning: chat.InThinkTags}
	openRouterQuirks = chat.Quirks{MaxCompletionTokens: true, DeveloperRole: true, LateSystem: true, Reasoning: chat.InReasoning}
	geminiQuirks     = chat.Quirks{NeedsSignature: true}
	ollamaQuirks     = chat.Quirks{Reasoning: chat.InReasoning}
)

func presetNamed(name string) (preset, bool) {
	for _, p := range presets {
		if p.name == name {
			return p, true
		}
	}
	return preset{}, false
}

// presetAt finds the preset on the host of an address.
func presetAt(address *url.URL) (preset, bool) {
	host := strings.TrimSuffix(strings.ToLower(address.Host), ":443")
	for _, p := range presets {
		if strings.Contains(p.baseURL, "://"+host+"/") {
			return p, true
		}
	}
	return preset{}, false
}
