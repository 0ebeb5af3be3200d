package anthropic

import (
	"testing"

	"github.com/ralphflow/ralphflow/bridge/internal/codectest"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
)

func TestTranscripts(t *testing.T) { codectest.Transcripts(t, wire.Anthropic, NewDecoder) }
