package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/host"
)

const hookCommandName = "hook"

// maxHookEvent has room for a tool's whole input and output.
const maxHookEvent = 64 << 20

func (a *app) hookCommand() *cobra.Command {
	hook := host.Hook{Env: a.Env}
	cmd := &cobra.Command{
		Use:       hookCommandName + " HOST",
		Short:     "Answer a hook of Claude Code, Codex or OpenCode",
		Long:      "Answer the hook event that is on standard input, as JSON. Hosts run this; ralphflow init --host sets that up.",
		ValidArgs: host.Names,
		// To a host, exit 2 means "block and try again", so every mistake here exits 1.
		RunE: func(cmd *cobra.Command, args []string) error {
			if hook.Host = firstOf(args); len(args) != 1 || !slices.Contains(host.Names, hook.Host) {
				return fmt.Errorf("name the host: ralphflow hook %s", strings.Join(host.Names, "|"))
			}
			var event host.Event
			if err := json.NewDecoder(io.LimitReader(a.In, maxHookEvent)).Decode(&event); err != nil {
				return fmt.Errorf("a hook needs its event on standard input, as a JSON object of at most 64 MB: %w", err)
			}
			answer, err := hook.Answer(cmd.Context(), event)
			if err != nil {
				return errors.New(err.Error()) // Without its kind, which may be one that exits 2.
			}
			if answer == (host.Answer{}) {
				return nil
			}
			return a.printJSON(answer)
		},
	}
	cmd.Flags().DurationVar(&hook.Patience, "wait", 9*time.Minute, "how long a Stop waits for a check; keep `TIME` under the hook's timeout")
	return cmd
}
