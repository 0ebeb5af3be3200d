package host

import (
	"context"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/memory"
	"github.com/ralphflow/ralphflow/internal/terms"
)

// advicePatience is how long a person's prompt may be held up. Indexing that is cut short goes on at the next one.
const advicePatience = time.Second

// advise offers the notes, the workflow and the agent that fit what a person has asked for.
// It contacts nothing, and says nothing of faults, which the commands report.
func (f firing) advise(ctx context.Context) Answer {
	const longest, fewestTerms = 4 << 10, 3
	prompt := clip.Head(strings.TrimSpace(f.Prompt), longest)
	if strings.HasPrefix(prompt, "/") || len(terms.Set(prompt)) < fewestTerms {
		return Answer{}
	}
	project, err := f.project(ctx)
	if err != nil {
		return Answer{}
	}
	store, err := project.Memory()
	if err != nil {
		return Answer{}
	}
	ctx, stop := context.WithTimeout(ctx, advicePatience)
	defer stop()
	suggested := make(chan string)
	go func() { suggested <- project.Suggest(ctx, prompt).String() }()
	found, _ := store.Offline().Recall(ctx, memory.Need{Task: prompt})
	var parts []string
	if notes := found.Prompt(); notes != "" {
		parts = append(parts, notes)
	}
	if suggestion := <-suggested; suggestion != "" {
		parts = append(parts, "These may suit the request. Mention them if that helps, and start no run unless the user asks.\n"+suggestion)
	}
	if len(parts) == 0 {
		return Answer{}
	}
	return f.tell(mark + strings.Join(parts, "\n\n"))
}
