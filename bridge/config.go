package bridge

import (
	"log/slog"
	"net/http"
	"time"
)

// Config is all that a Bridge knows. The zero value has the presets and no keys.
type Config struct {
	// Providers overlays the presets field by field; new names add providers.
	Providers map[string]Provider
	// Models gives names to models. A * in a name stands for any text; the name
	// without one wins, and then the longest.
	Models map[string]Model
	// DefaultModel answers a request that names no model, or one of OpenAI's or
	// Anthropic's that no provider here serves.
	DefaultModel string
	// Rules choose the model for a Handler's requests. The first that fits wins.
	Rules []Rule
	// Overflow is what a Handler does with a request that is too long for its
	// model: "compact", which is the default, or "error".
	Overflow string
	// Getenv is the only way the package reads the environment, and only New calls it.
	Getenv func(string) string
	// Logger hears of what Stream could not pass on. A Handler has its own.
	Logger *slog.Logger
	// HTTPClient replaces the bridge's own, and with it ConnectTimeout. Its
	// redirect policy is not used.
	HTTPClient *http.Client
}

// Provider is a server of models.
type Provider struct {
	// BaseURL starts with http:// or https://. It is required unless a preset has the provider's name.
	BaseURL string
	// APIKeyEnv names the variable that holds the key.
	APIKeyEnv string
	// Protocol is "chat", "responses" or "anthropic". The default is the
	// preset's, or "chat".
	Protocol string
	// Thinking is the field by which a Chat provider is told how much to reason:
	// "reasoning_effort", "reasoning", "thinking", "enable_thinking" or
	// "chat_template_kwargs". The default is the preset's, or none.
	Thinking string
	// ConnectTimeout defaults to 10 s, and IdleTimeout, the longest silence, to 300 s.
	ConnectTimeout, IdleTimeout time.Duration
	// Retries defaults to 2.
	Retries *int
}

// Model is a model at a provider.
//
// In Config.Models, an empty Provider means that Model is "provider/model" or
// a bare name, which is not looked up in the map again.
type Model struct {
	// Provider is a preset or a key of Config.Providers, and Model the provider's id for the model.
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// ContextWindow and MaxOutputTokens are in tokens, and 0 where they are unknown.
	ContextWindow   int `json:"context_window,omitempty"`
	MaxOutputTokens int `json:"max_output_tokens,omitempty"`
	// TextOnly has images replaced by a note.
	TextOnly bool `json:"text_only,omitempty"`
	// Fallback names the models to try, in order, when this one cannot be had.
	// Their own fallbacks are not followed.
	Fallback []string `json:"fallback,omitempty"`
}

// Rule sends a request to Model if it meets every condition that is set.
type Rule struct {
	// Requested is the name that the client asked for, where * stands for any text.
	Requested string
	// MinTokens is compared with an estimate of the request's size.
	MinTokens int
	// MinTools is the least number of tools that the request must offer.
	MinTools int
	// Images asks that the request have one.
	Images bool
	// Model is any name that Resolve takes.
	Model string
}
