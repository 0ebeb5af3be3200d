package bridge

import (
	"net/url"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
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
	quirks wire.Quirks
}

// presets is in the order in which a default provider is chosen.
var presets = []preset{
	{"openai", "https://api.openai.com/v1", []string{"OPENAI_API_KEY"}, "gpt-5.5", "", openAIQuirks},
	{"anthropic", "https://api.anthropic.com/v1", []string{"ANTHROPIC_API_KEY"}, "claude-sonnet-4-6", "", wire.Quirks{}},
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

// messagesBases is where presets serve Messages, after their host.
var messagesBases = map[string]string{
	"deepseek": "/anthropic", "qwen": "/apps/anthropic", "qwen-cn": "/apps/anthropic", "kimi": "/anthropic", "kimi-cn": "/anthropic",
	"glm": "/api/anthropic", "glm-cn": "/api/anthropic", "minimax": "/anthropic", "minimax-cn": "/anthropic",
}

// makers has the protocol that is a preset's own. Other presets only imitate it.
var makers = map[string]string{"openai": wire.Responses, "anthropic": wire.Anthropic}

var (
	everyModel = []string{""}

	openAIQuirks = wire.Quirks{
		MaxCompletionTokens: true, DeveloperRole: true, LateSystem: true, NoReasoning: true, MaxStops: 4,
		ThinkingSwitch: "reasoning_effort", FixedSampling: []string{"gpt-5", "gpt-6", "o1", "o3", "o4"},
		ToolsWithoutReasoning: []string{"gpt-5.6", "gpt-6-sol", "gpt-6-luna"},
	}
	deepSeekQuirks = wire.Quirks{
		LateSystem: true, Reasoning: wire.InReasoningContent, NeedsReasoning: true, ThinkingSwitch: "thinking",
		FreeToolChoice: true, NoSchemaFormat: true,
	}
	qwenQuirks = wire.Quirks{
		Reasoning: wire.InReasoningContent, ThinkingSwitch: "enable_thinking", FreeToolChoice: true,
		// Here it is the limit on tokens per minute.
		Codes: map[string]llm.ErrorKind{"insufficient_quota": llm.RateLimited},
	}
	kimiQuirks = wire.Quirks{
		MaxCompletionTokens: true, LateSystem: true, Reasoning: wire.InReasoningContent, OwnCallIDs: true, ThinkingSwitch: "thinking",
		FreeToolChoice: true, FixedSampling: everyModel, Schemas: wire.KimiSchemas,
	}
	glmQuirks = wire.Quirks{
		LateSystem: true, Reasoning: wire.InReasoningContent, NeedsDescription: true, ThinkingSwitch: "thinking", KeepThinking: true,
		FreeToolChoice: true, UnitTemperature: true, MaxStops: 1, NoSchemaFormat: true,
	}
	miniMaxQuirks    = wire.Quirks{MaxCompletionTokens: true, Reasoning: wire.InThinkTags, UnitTemperature: true}
	openRouterQuirks = wire.Quirks{MaxCompletionTokens: true, DeveloperRole: true, LateSystem: true, Reasoning: wire.InReasoning, ThinkingSwitch: "reasoning"}
	geminiQuirks     = wire.Quirks{NeedsSignature: true, NoReasoning: true, ThinkingSwitch: "reasoning_effort", Schemas: wire.GeminiSchemas}
	ollamaQuirks     = wire.Quirks{Reasoning: wire.InReasoning, FreeToolChoice: true}
)

// addressFor is the preset's base address for a protocol.
func (p preset) addressFor(protocol string) string {
	if path := messagesBases[p.name]; path != "" && protocol == wire.Anthropic {
		host, _, _ := strings.Cut(strings.TrimPrefix(p.baseURL, "https://"), "/")
		return "https://" + host + path
	}
	return p.baseURL
}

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
