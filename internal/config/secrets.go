package config

import (
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// TokenVariable holds the token that clients of serve must send.
const TokenVariable = "RALPHFLOW_SERVE_TOKEN"

// These hints also mark a mistake whose line may hold a key.
const (
	keyHint     = "a config file never holds a key: export it as MY_KEY, say, and give its provider `api_key_env: MY_KEY`"
	passEnvHint = "a config file never holds a key: write `pass_env: [MY_KEY, OTHER_KEY]`"
)

var (
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	// Some providers' keys would pass for a name, but for a run as long as this.
	randomRun  = lazy.Regexp(`[A-Za-z0-9]{28}`)
	secretLine = lazy.Regexp(`(?i)key|token\b|secret|password|authorization|\bsk-|://.*@|hook|notify|/robot/|` + randomRun().String())
)

// readKeyVariable never repeats the value: one that is wrong is likely a key.
func readKeyVariable(provider yamlfile.Object) string {
	v := provider.Get("api_key_env")
	if v.Absent() {
		return ""
	}
	if isVariableName(v) {
		return v.Word()
	}
	provider.Key("api_key_env").Fail("api_key_env must be the name of a variable, without $", keyHint)
	return ""
}

func isVariableName(v yamlfile.Value) bool {
	return v.IsScalar() && variableName().MatchString(v.Word()) && !randomRun().MatchString(v.Word())
}

// withoutSecrets drops each source line that may hold a key, whatever the
// mistake on it, because errors end up in logs and bug reports.
func withoutSecrets(mistakes yamlfile.Diagnostics) yamlfile.Diagnostics {
	for i, d := range mistakes {
		if d.Hint == keyHint || d.Hint == passEnvHint || strings.Contains(d.Message, "notify") || secretLine().MatchString(d.Source) {
			mistakes[i].Source = ""
		}
	}
	return mistakes
}
